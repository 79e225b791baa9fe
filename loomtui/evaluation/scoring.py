"""Compares what loomtui made of a scenario with its labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from loomtui.domain.claims import Claim, Status
from loomtui.domain.owed import Debt
from loomtui.domain.readings import Needs
from loomtui.domain.text import folded, one_line
from loomtui.evaluation.scenario import Expected, Message, Scenario
from loomtui.loom import Loom

SCORES = ("asks", "owed", "finished", "changed")
_ENDED = (Status.DONE, Status.REVOKED, Status.SUPERSEDED)


@dataclass(frozen=True, slots=True)
class Mark:
    score: str
    right: bool
    what: str


async def marks(loom: Loom, scenario: Scenario, records: Mapping[str, str]) -> list[Mark]:
    """`records` gives each message's record. One mark for each label, and a wrong one for each invented debt."""
    needs = {item.id: item.needs for item in await loom.inbox.items(days=365, bulk=True)}
    debts = await loom.memory.owed.every()
    claims = await loom.memory.claims.state(every_status=True)
    found: list[Mark] = []
    for message in scenario.messages:
        record = records[message.id]
        if message.via == "inbox":
            asks = needs.get(record, Needs.NOTHING) is not Needs.NOTHING
            wanted = "needs you" if message.asks else "needs nothing"
            found.append(Mark("asks", asks == message.asks, f"{message.id} {wanted}"))
        found += _owed(message, [debt for debt in debts if debt.sources and debt.sources[0].record == record])
        drawn = [claim for claim in claims if claim.sources and claim.sources[-1].record == record]
        for expected in message.expect:
            what = f"“{expected.words}” in {message.id}: {expected.standing}"
            found.append(Mark(expected.score, _is_met(expected, drawn), what))
    return found


def _owed(message: Message, debts: list[Debt]) -> Iterator[Mark]:
    owed = message.owed
    if owed:
        theirs = [d for d in debts if d.direction == owed.direction and folded(owed.person) in folded(d.person)]
        right = any(owed.due in (None, debt.due and debt.due.date()) for debt in theirs)
        sides = f"you owe {owed.person}" if owed.direction == "by_me" else f"{owed.person} owes you"
        yield Mark("owed", right, f"{message.id}: {sides}" + (f", by {owed.due}" if owed.due else ""))
        debts = [debt for debt in debts if debt not in theirs]
    for debt in debts:
        yield Mark("owed", False, f"{message.id}: “{one_line(debt.text, 60)}” is not owed")


def _is_met(expected: Expected, drawn: list[Claim]) -> bool:
    words = folded(expected.words)
    meant = [claim for claim in drawn if words in folded(claim.text)]
    meant = meant or [claim for claim in drawn if words in folded(claim.sources[-1].quote)]
    if expected.standing == "holds":
        return any(claim.status is Status.ACTIVE and not claim.needs_review for claim in meant)
    if expected.standing == "questioned":
        return any(claim.status is Status.DISPUTED or claim.needs_review for claim in meant)
    if expected.standing == "ended":
        return any(claim.status in _ENDED for claim in meant) and not any(claim.current for claim in meant)
    return not any(claim.current for claim in meant)
