"""What memory needs the user for: disputes, doubted hypotheses, reviews, proposals and dates."""

from collections.abc import Iterator
from datetime import timedelta

from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Choice, Proposal, is_overdue
from loomtui.domain.claims import Basis, Claim, Kind, Relation, Status
from loomtui.domain.records import Layer, Record, Voice
from loomtui.domain.text import count, one_line
from loomtui.domain.times import day, moment
from loomtui.store import cards, claims, records, rules, versions, watching
from loomtui.store.db import Db

HYPOTHESES = "hypotheses"
_NOTES = "imported notes"
_NOTICE = timedelta(days=3)
_LONG_PAST = timedelta(days=30)  # Old notes are full of dates that nobody is waiting on any more.


def conflicts(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    topics: dict[str, list[Claim]] = {}
    for claim in claims.having(db, [Status.DISPUTED]):
        topics.setdefault(claim.topic, []).append(claim)
    for topic, sides in topics.items():
        sides.sort(key=lambda claim: (-claim.voice.rank, not claim.accepted, claim.contests))
        ids = [claim.id for claim in sides]
        about = "" if sides[0].titled == sides[0].text else f"{sides[0].about}: "
        yield Proposal(
            type="conflict",
            cause=f"conflict {sorted(ids)}",
            series=topic,
            title=about + " or ".join(one_line(claim.text, 80).rstrip(".") for claim in sides),
            why="These cannot both hold. Until you choose, both count as disputed.",
            evidence=_with_sources(db, sides),
            choices=tuple(_choice(f"{_whose(c)}: {one_line(c.text, 120)}", "accept", c) for c in sides),
            priority=1,
            goal=watching.goal_served(db, ids),
        )


def doubted_hypotheses(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    for hypothesis in watching.hypotheses(db):
        if not turned_against(hypothesis):
            continue
        signals = sorted(watching.evidence_on(db, hypothesis.id), key=lambda pair: pair[0] is Relation.SUPPORTS)
        why = f"The evidence now stands at {hypothesis.supports} for and {hypothesis.weakens} against."
        # A model's account of it, if that took in all the evidence there is now.
        for plan in versions.of(db, hypothesis.id)[-1:]:
            why += f"\n{plan.text}" if {claim.id for _, claim in signals} <= set(plan.evidence) else ""
        yield Proposal(
            type="evidence",
            # Once ruled on, it is raised again only when the evidence against has doubled.
            cause=f"evidence {hypothesis.id} {hypothesis.weakens.bit_length()}",
            series=hypothesis.id,
            title=f"{count(hypothesis.weakens, 'signal')} against: {hypothesis.text}",
            why=why,
            evidence=(hypothesis.id, *(claim.id for _, claim in signals)),
            choices=(
                Choice("Give it up", Action("claim.revoke", hypothesis.id)),
                Choice("Reword it", Action("claim.restate", hypothesis.id, {"body": hypothesis.text})),
                Choice("Keep testing it", Action("claim.keep", hypothesis.id)),
            ),
            goal=watching.goal_served(db, [hypothesis.id]),
        )


def turned_against(hypothesis: Claim) -> bool:
    return hypothesis.weakens > hypothesis.supports


def reviews(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    for claim in watching.to_review(db):
        if claim.current and claim.doubt:
            continue  # It has a card that quotes the doubt.
        if claim.current:
            choices = (_choice("It still holds", "keep", claim), _choice("It no longer holds", "revoke", claim))
        elif claim.status is Status.SUPERSEDED:
            again = Action("claim.restate", claim.id, {"body": claim.text})
            choices = (Choice("It holds again", again), _choice("Leave it retired", "keep", claim))
        else:
            continue
        fallen = [parent for parent in claims.many(db, claim.depends_on).values() if not parent.current]
        successors = [parent.superseded_by for parent in fallen if parent.superseded_by]
        yield Proposal(
            type="review",
            cause=f"review {claim.id} {claim.review_reason}",
            series=claim.id,
            title=claim.text,
            why=f"This {claim.kind} needs another look: {claim.review_reason}.",
            evidence=(claim.id, *(parent.id for parent in fallen), *successors),
            choices=choices,
            goal=watching.goal_served(db, [claim.id]),
        )


def topics_to_confirm(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    for topic, since in rules.topics_to_confirm(db).items():
        for claim in claims.on_topic(db, topic):
            if claim.status is Status.ACTIVE and claim.voice is not Voice.USER and claim.learned.timestamp() >= since:
                yield Proposal(
                    type="review",
                    cause=f"confirm {claim.id}",
                    title=claim.text,
                    why=f"You asked to check each new value on {topic}. This one is from {_whose(claim)}.",
                    evidence=_with_sources(db, [claim]),
                    choices=(_choice("It is right", "accept", claim), _choice("It is wrong", "revoke", claim)),
                )


def proposed(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    plans: dict[str, list[Claim]] = {}
    for claim in claims.having(db, [Status.PROPOSED]):
        if claim.accepted:
            continue  # It only waits for its date.
        parents = claims.many(db, claim.depends_on).values() if claim.kind == Kind.TASK else ()
        if tested := next((parent for parent in parents if parent.basis is Basis.HYPOTHESIS), None):
            plans.setdefault(tested.id, []).append(claim)
            continue
        source = next(iter(records.many(db, [quote.record for quote in claim.sources]).values()), None)
        origin = _origin(source) if source else None
        yield Proposal(
            type="proposal",
            cause=f"proposal {claim.id}",
            title=f"{claim.kind.capitalize()}: {claim.text}",
            why=f"From {claim.author or origin or _whose(claim)}. It guides nothing until you make it your own.",
            evidence=_with_sources(db, [claim]),
            choices=(_choice("Adopt it", "accept", claim), _choice("Reject it", "revoke", claim)),
            priority=3 if db.now - claim.valid_from > _LONG_PAST else 2,
            sender=origin,
        )
    in_doubt = {card.proposal.series for card in cards.of_proposer(db, HYPOTHESES)} if plans else set()
    for id, tasks in plans.items():
        # Whether to go on with the hypothesis at all is asked first.
        if (hypothesis := claims.get(db, id)).current and id not in in_doubt:
            yield _plan(db, hypothesis, tasks)


def _plan(db: Db, hypothesis: Claim, tasks: list[Claim]) -> Proposal:
    payload = {"tasks": [task.id for task in tasks]}
    steps = "\n".join(f"{number}. {one_line(task.text)}" for number, task in enumerate(tasks, 1))
    plan = next((version.text for version in versions.of(db, hypothesis.id)[-1:]), steps)
    return Proposal(
        type="plan",
        cause=f"plan {tasks[0].id}",
        series=f"plan {hypothesis.id}",
        title=f"Test: {hypothesis.text}",
        why=f"A model proposes this way to test it.\n{plan}",
        evidence=(hypothesis.id, *payload["tasks"]),
        choices=(
            Choice("Adopt the plan", Action("claim.adopt", hypothesis.id, payload)),
            Choice("Drop it", Action("claim.drop", hypothesis.id, payload)),
        ),
        goal=watching.goal_served(db, [hypothesis.id]),
    )


def dates(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    now, carded = db.now, {card.proposal.series for card in open}
    for claim in watching.due_before(db, now + _NOTICE):
        assert claim.due
        if claim.kind == Kind.EVENT or _from_mail(claim) or (now - claim.due > _LONG_PAST and claim.id not in carded):
            continue
        late = is_overdue(claim.due, now)
        due = moment(claim.due, now)
        yield Proposal(
            type="overdue" if late else "deadline",
            cause=f"{'overdue' if late else 'deadline'} {claim.id} {claim.due.timestamp()}",
            series=claim.id,
            title=claim.text,
            why=f"This {claim.kind} of {day(claim.valid_from, now)} {'was' if late else 'is'} due "
            f"on {due}, and is still open.",
            evidence=_with_sources(db, [claim]),
            choices=(_choice("It is done", "finish", claim), _choice("Drop it", "revoke", claim)),
            due=claim.due,
            goal=watching.goal_served(db, [claim.id]),
        )


def _from_mail(claim: Claim) -> bool:
    """Whether the cards for mail and promises look after it, or it is someone else's to do."""
    return claim.owed is not None and bool(claim.owed.address or not claim.owed.by_me or claim.doubt)


def _origin(record: Record) -> str:
    """All documents count as one sender, so that a folder full of old decisions makes one group and no flood."""
    return (
        record.mail.sender if record.mail else record.author if record.author and record.layer is Layer.RAW else _NOTES
    )


def _choice(label: str, ruling: str, claim: Claim) -> Choice:
    return Choice(label, Action(f"claim.{ruling}", claim.id))


def _whose(claim: Claim) -> str:
    if claim.voice is Voice.USER:
        return "You"
    return (
        one_line(claim.author or "", 40).partition(" <")[0] or "a source" if claim.voice is Voice.OUTSIDE else "a model"
    )


def _with_sources(db: Db, cited: list[Claim]) -> tuple[str, ...]:
    """The claims, and then the records that they were drawn from."""
    drawn = records.many(db, [quote.record for claim in cited for quote in claim.sources[:1]]).values()
    return (*(claim.id for claim in cited), *(record.id for record in drawn if record.kind != "statement"))
