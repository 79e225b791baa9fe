"""Finds the later words that seem to overturn a claim."""

import asyncio
from collections.abc import Iterator, Mapping

from loomtui.domain import threads
from loomtui.domain.claims import Claim
from loomtui.domain.readings import Act, ActKind, Reading
from loomtui.domain.records import Record
from loomtui.domain.text import folded
from loomtui.memory.reading import features
from loomtui.memory.reading.classifier import chance
from loomtui.memory.reading.comparison import Comparison, Finding

_LIKELY = 0.43  # A needless doubt costs one key, and a missed one leaves a wrong decision standing.
_BY_MEANING = 60  # The claims after these are compared only with words that have one in common with them.
_NEARLY_AS_WELL = 0.8
_FROM_A_PARTY = 1.5  # in log-odds, as are the next two
_OF_ANOTHER_KIND = -4.0  # A new date seldom overturns a price or a budget.
_FROM_AFAR = -1.5  # What the rest of a mail shares with a claim counts for less than what the sentence does.


async def find(
    open: list[tuple[Claim, Iterator[tuple[Record, Reading]]]],
    doubting: Mapping[str, tuple[Record, Reading]],
    comparison: Comparison,
) -> list[Finding]:
    """The weightiest claims come first, each with what was written after it.

    A sentence is held against the claims that it fits best. `doubting` gives, by claim, what has put it in doubt
    already. Only words that fit better take the place of those.
    """
    fits: dict[tuple[str, str], list[tuple[float, Finding]]] = {}
    for place, (claim, later) in enumerate(open):
        await asyncio.sleep(0)
        changes = [(record, act) for record, reading in later for act in reading.of_kind(ActKind.CHANGES)]
        bar = max(_LIKELY, await _fit_of_open_doubt(claim, doubting.get(claim.id), comparison)) if changes else 1.0
        for record, act in changes:
            if act.target or act.confidence < _LIKELY or folded(claim.text) in folded(act.quote):
                continue
            if place >= _BY_MEANING and features.topic_words(claim.text).isdisjoint(
                features.topic_words(f"{act.quote} . {record.title or ''}")
            ):
                continue
            if (fit := await _fit(claim, record, act, comparison)) >= bar:
                fits.setdefault((record.id, act.quote), []).append((fit, Finding(claim.id, record, act.quote)))

    best: dict[str, tuple[float, Finding]] = {}
    for candidates in fits.values():
        bar = _NEARLY_AS_WELL * max(fit for fit, _ in candidates)
        for fit, finding in candidates:
            # "Bad news, I'm afraid" is a clear sign of a change, and a poor quote for it.
            telling = fit + 0.08 * min(len(features.topic_words(finding.quote)), 4)
            if fit >= bar and telling > best.get(finding.claim, (0.0,))[0]:
                best[finding.claim] = telling, finding
    return [finding for _, finding in best.values()]


async def _fit_of_open_doubt(claim: Claim, raised_by: tuple[Record, Reading] | None, comparison: Comparison) -> float:
    if claim.doubt is None or raised_by is None:
        return 0.0
    record, reading = raised_by
    act = next((act for act in reading.of_kind(ActKind.CHANGES) if act.quote == claim.doubt.quote), None)
    return await _fit(claim, record, act, comparison) if act and reading.built_in else 1.0


async def _fit(claim: Claim, record: Record, act: Act, comparison: Comparison) -> float:
    """The chance that the words change something, and that this claim is what they change."""
    earlier = await comparison.of_claim(claim)
    odds = comparison.same_matter(earlier, await comparison.of_words(act.quote, record))
    if record.mail:
        odds = max(odds, comparison.same_matter(earlier, await comparison.of_whole(act.quote, record)) + _FROM_AFAR)
        odds += _FROM_A_PARTY * _names_sender(claim, record)
    old, new = features.kinds_of_value(claim.text), features.kinds_of_value(act.quote)
    if old == {"amount"} and new == {"date"}:
        odds += _OF_ANOTHER_KIND
    return act.confidence * chance(odds)


def _names_sender(claim: Claim, record: Record) -> bool:
    """By their own name, or their firm's as its mail domain spells it."""
    if record.mail is None or record.mail.sent:
        return False
    domain, sender = record.mail.sender.rpartition("@")[2], features.topic_words(threads.sender_name(record))
    return any(
        name in sender or (len(name) > 3 and domain.startswith(name)) for name in features.names(f". {claim.text}")
    )
