"""Finds the later words that seem to overturn a claim."""

import asyncio
from collections.abc import Iterator, Mapping

from loomtui.domain import threads
from loomtui.domain.claims import Basis, Claim, Kind, Link, Relation
from loomtui.domain.readings import Act, ActKind, Reading
from loomtui.domain.records import Record
from loomtui.domain.text import folded
from loomtui.memory import stating
from loomtui.memory.reading import features, pairs
from loomtui.memory.reading.classifier import chance, odds_of
from loomtui.memory.reading.comparison import Comparison, Finding
from loomtui.store import watching
from loomtui.store.db import Db

_LIKELY = 0.2  # A needless doubt costs one key, and a missed one leaves a wrong decision standing.
_BY_MEANING = 60  # The claims after these are compared only with words that have one in common with them.
_MOST_TASKS = 400
_NEARLY_AS_WELL = 0.8
_FROM_A_PARTY = 1.5  # in log-odds, as are the rest
_OF_ANOTHER_KIND = -4.0  # A new date seldom overturns a price or a budget.
_CLEAR_SIGN, _ONLY_REPEATS = 1.5, -1.6  # The second counts for each step by which a sign falls short of the first.


async def find(
    open: list[tuple[Claim, Iterator[tuple[Record, Reading]]]],
    doubting: Mapping[str, tuple[Record, Reading]],
    comparison: Comparison,
) -> list[Finding]:
    """The weightiest claims come first, each with what was written after it.

    A record is held against the claims that it fits best. `doubting` gives, by claim, what has put it in doubt
    already. Only words that fit better take the place of those.
    """
    fits: dict[str, list[tuple[float, Finding]]] = {}  # by record
    for place, (claim, later) in enumerate(open):
        bar = None
        for record, reading in later:
            await asyncio.sleep(0)
            acts = [one for one in reading.of_kind(ActKind.CHANGES) if _may_change(claim, record, one, place)]
            if not acts:
                continue
            bar = bar or max(_LIKELY, await _fit_of_open_doubt(claim, doubting.get(claim.id), comparison))
            fit, quote = await _fit(claim, record, acts, comparison)
            if fit >= bar:
                fits.setdefault(record.id, []).append((fit, Finding(claim.id, record, quote)))

    best: dict[str, tuple[float, Finding]] = {}
    for candidates in fits.values():
        bar = _NEARLY_AS_WELL * max(fit for fit, _ in candidates)
        for fit, finding in candidates:
            if fit >= bar and fit > best.get(finding.claim, (0.0,))[0]:
                best[finding.claim] = fit, finding
    return [finding for _, finding in best.values()]


def tie_tasks(db: Db, claim: Claim, quote: str) -> None:
    """Lets the tasks that are about what `quote` changes rest on the claim, so that they are checked if it falls."""
    words, values = features.topic_words(claim.text), features.values(claim.text)
    changed = words & features.topic_words(quote)
    for task in watching.latest(db, [Kind.TASK], _MOST_TASKS):
        shared = words & features.topic_words(task.text)
        if shared & changed and (len(shared) >= 2 or values & features.values(task.text)):
            stating.link(db, Link(task.id, Relation.DEPENDS_ON, claim.id))


def _may_change(claim: Claim, record: Record, act: Act, place: int) -> bool:
    if act.target or folded(claim.text) in folded(act.quote):
        return False
    words = features.topic_words(f"{act.quote} . {record.title or ''}")
    return place < _BY_MEANING or not words.isdisjoint(features.topic_words(claim.text))


async def _fit_of_open_doubt(claim: Claim, raised_by: tuple[Record, Reading] | None, comparison: Comparison) -> float:
    if claim.doubt is None or raised_by is None:
        return 0.0
    record, reading = raised_by
    acts = [act for act in reading.of_kind(ActKind.CHANGES) if act.quote == claim.doubt.quote]
    return (await _fit(claim, record, acts, comparison))[0] if acts and reading.built_in else 1.0


async def _fit(claim: Claim, record: Record, acts: list[Act], comparison: Comparison) -> tuple[float, str]:
    """The chance that the record changes this claim, and the words that show it best."""
    earlier = await comparison.of_claim(claim)
    about = {act: comparison.same_matter(earlier, await comparison.of_words(act.quote, record)) for act in acts}
    act = max(acts, key=lambda act: pairs.worth_quoting(about[act], odds_of(act.confidence)))
    of_whole = about[act]  # A note or a chat goes from one matter to the next, so the rest of it says nothing.
    if record.mail:
        of_whole = comparison.same_matter(earlier, await comparison.of_whole(act.quote, record))
    case = pairs.case_for_change(of_words=about[act], of_whole=of_whole, changes=odds_of(act.confidence))
    odds = float(comparison.weighing.overturns @ case)
    odds += _FROM_A_PARTY if _names_sender(claim, record) else _by_values(claim, act)
    # What was only guessed to be a decision is less worth a question.
    return chance(odds) * (claim.confidence if claim.basis is Basis.INFERENCE else 1.0), act.quote


def _by_values(claim: Claim, act: Act) -> float:
    """Words that hardly sound like a change, and bring no new date or amount, most often only repeat the claim."""
    old, new = features.kinds_of_value(claim.text), features.kinds_of_value(act.quote)
    if old == {"amount"} and new == {"date"}:
        return _OF_ANOTHER_KIND
    if old & new and features.values(act.quote) - features.values(claim.text):
        return 0.0
    return _ONLY_REPEATS * max(_CLEAR_SIGN - odds_of(act.confidence), 0.0)


def _names_sender(claim: Claim, record: Record) -> bool:
    """By their own name, or their firm's as its mail domain spells it."""
    if record.mail is None or record.mail.sent:
        return False
    domain, sender = record.mail.sender.rpartition("@")[2], features.topic_words(threads.sender_name(record))
    return any(
        name in sender or (len(name) > 3 and domain.startswith(name)) for name in features.names(f". {claim.text}")
    )
