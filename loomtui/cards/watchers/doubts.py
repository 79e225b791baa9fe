"""Claims that later words seem to overturn or to settle."""

from collections.abc import Iterator
from dataclasses import replace

from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Choice, Proposal
from loomtui.domain.claims import Claim, Doubt
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.memory.reading import owed
from loomtui.store import claims, records, watching
from loomtui.store.db import Db


def doubted(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    in_doubt = [claim for claim in watching.to_review(db) if claim.current and claim.doubt]
    debts = {debt.claims[-1]: debt for debt in owed.debts(db)} if any(claim.owed for claim in in_doubt) else {}
    for claim in in_doubt:
        assert claim.doubt
        if claim.owed is None:
            yield _settled(db, claim, claim.doubt, ()) if claim.doubt.settles else _changed(db, claim, claim.doubt)
        elif debt := debts.get(claim.id):  # A request and its reminders are asked about once.
            named = replace(claim, owed=replace(claim.owed, person=debt.person))  # Later mail may give their name.
            yield _settled(db, named, claim.doubt, debt.claims[:-1])


def _changed(db: Db, claim: Claim, doubt: Doubt) -> Proposal:
    own = records.get(db, doubt.record).voice is Voice.USER
    resting = [one for one in claims.dependants(db, claim.id) if one.current]
    wording = doubt.quote if own or not doubt.who else f"{doubt.who}: {doubt.quote}"
    return Proposal(
        type="change",
        cause=f"doubt {claim.id} {doubt.record}",
        series=claim.id,
        title=f"May have changed: {claim.titled}",
        why="\n".join([doubt.told(db.now), *(f"This rests on it: {one_line(one.text, 160)}" for one in resting[:3])]),
        evidence=(claim.id, doubt.record),
        choices=(
            Choice("Accept the change", Action("claim.change", claim.id, {"body": wording})),
            Choice("It still holds", Action("claim.keep", claim.id)),
            Choice("Drop it, with nothing in its place", Action("claim.revoke", claim.id)),
        ),
        goal=watching.goal_served(db, [claim.id]),
        since=doubt.time,
    )


def _settled(db: Db, claim: Claim, doubt: Doubt, earlier: tuple[str, ...]) -> Proposal:
    payload = {"reminders": list(earlier)}
    if doubt.settles:
        question, yes = "Did this settle it?", Choice("Yes, it is settled", Action("owed.finish", claim.id, payload))
    else:
        question, yes = "Is this off?", Choice("Yes, it is off", Action("owed.drop", claim.id, payload))
    return Proposal(
        type="settled?",
        cause=f"doubt {claim.id} {doubt.record}",
        series=claim.id,
        title=f"{question} {one_line(claim.titled, 200)}",
        why=doubt.told(db.now),
        evidence=(claim.id, doubt.record),
        choices=(yes, Choice("No, it is still open", Action("owed.keep", claim.id, payload))),
        priority=3,
        since=doubt.time,
    )
