"""Compares the open claims with what was written after them, to find what is settled and what has changed.

Mail arrives in any order, and is read newest first. So each new reading is compared with all open claims, and each
new claim with all later readings. The result is the same whichever came first.
"""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from loomtui.domain.claims import CURRENT, Basis, Claim, Kind, Status
from loomtui.domain.readings import ActKind, Reading
from loomtui.domain.records import Record, Voice
from loomtui.memory.reading import changing, classifier, effects, settling
from loomtui.memory.reading.comparison import Comparison, Finding
from loomtui.memory.reading.scoring import Scorer
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import claims, meta, readings, records, watching
from loomtui.store.db import Db
from loomtui.store.store import Store

_CURSOR = "reading.matched_claim"
_MOST_READINGS = 5000
_MOST_CLAIMS = 400
_STEERING = (Kind.DECISION, Kind.CONSTRAINT, Kind.GOAL)
_FACTS = (Kind.EVENT, Kind.PREFERENCE, Kind.NOTE, Kind.PROJECT, Kind.RELATIONSHIP, Kind.PERSON)
_UNDATED = timedelta(days=30)  # A note with no date may be this much older than its import.


@dataclass(frozen=True, slots=True)
class _Work:
    open: list[Claim]
    sources: dict[str, Record]  # by claim
    later: list[tuple[Record, Reading]]
    unmatched: set[str]
    matched_claim: int
    last_claim: int
    seen_by_model: dict[str, int]
    recent: list[str]
    doubting: dict[str, tuple[Record, Reading]]  # by claim

    def since(self, claim: Claim, among: Iterable[tuple[Record, Reading]]) -> Iterator[tuple[Record, Reading]]:
        """What was written after a claim, and has not been compared with it, by this reader or by a model."""
        number, start = int(claim.id[1:]), _start(claim, self.sources.get(claim.id))
        own = {quote.record for quote in claim.sources}
        source = self.sources.get(claim.id)
        for record, reading in among:
            if source and not record.mail and (record.source, record.when) == (source.source, source.when):
                continue  # Another passage of the same note is no later word.
            fresh = number > self.matched_claim or record.id in self.unmatched
            after = record.time >= start if record.time else record.learned > claim.learned
            if fresh and after and record.id not in own and number > self.seen_by_model.get(record.id, 0):
                yield record, reading


class _Exchanges:
    """Finds the records that could bear on a commitment, so that none is compared with all."""

    def __init__(self, later: list[tuple[Record, Reading]]) -> None:
        self._later = later
        self._places: dict[str | None, list[int]] = {}  # by address or thread; None for the user's own notes
        for at, (record, _) in enumerate(later):
            mail = record.mail
            keys = (
                [mail.sender, *mail.to, *mail.cc, record.thread or ""]
                if mail
                else [None] * (record.voice is Voice.USER)
            )
            for key in keys:
                self._places.setdefault(key, []).append(at)

    def with_person(self, address: str, thread: str | None) -> list[tuple[Record, Reading]]:
        """Oldest first."""
        places = {at for key in (address or None, thread, None) for at in self._places.get(key, ())}
        return [self._later[at] for at in sorted(places)]


async def match(store: Store, scorer: Scorer, me: MeConfig) -> int:
    """Returns how many claims were settled or put in doubt."""
    work = await store.read(_gather)
    weighing = classifier.weighing(with_network=await scorer.has_network())
    comparison = Comparison(scorer, weighing, work.sources, work.recent)
    findings: list[Finding] = []
    exchanges = _Exchanges(work.later)
    for claim in work.open:
        if claim.owed and (source := work.sources.get(claim.id)):
            later = work.since(claim, exchanges.with_person(claim.owed.address, source.thread))
            findings += await settling.find(claim, source, later, comparison, me)
            await asyncio.sleep(0)  # After an import there are thousands, and the screen must stay alive.
    findings = settling.without_second_guesses(findings, work.open)
    changes = [pair for pair in work.later if pair[1].of_kind(ActKind.CHANGES)]
    facts = [(claim, work.since(claim, changes)) for claim in work.open if not claim.owed]
    findings += await changing.find(facts, work.doubting, comparison)
    return await store.write(_keep, work, findings)


def is_due(db: Db) -> bool:
    return bool(readings.last_claim(db) > meta.get(db, _CURSOR, 0) or readings.unmatched(db))


def _gather(db: Db) -> _Work:
    watched = [*watching.latest(db, _STEERING, _MOST_CLAIMS), *watching.latest(db, _FACTS, _MOST_CLAIMS)]
    watched = list(filter(_can_be_overturned, watched))
    open = [*readings.open_commitments(db), *watched[:_MOST_CLAIMS]]
    cited = records.many(db, [claim.sources[0].record for claim in open if claim.sources])
    sources = {claim.id: cited[claim.sources[0].record] for claim in open if claim.sources}
    cursor = meta.get(db, _CURSOR, 0)
    since = min((_start(claim, sources.get(claim.id)) for claim in open if int(claim.id[1:]) > cursor), default=None)
    later = readings.to_match(db, since, _MOST_READINGS) if open else []
    seen = readings.claims_seen(db, [record.id for record, _ in later])
    recent = readings.latest_openings(db) if later else []
    return _Work(
        open,
        sources,
        later,
        set(readings.unmatched(db)),
        cursor,
        readings.last_claim(db),
        seen,
        recent,
        _doubting(db, open),
    )


def _doubting(db: Db, open: list[Claim]) -> dict[str, tuple[Record, Reading]]:
    ids = {claim.id: claim.doubt.record for claim in open if claim.doubt}
    found, read = records.many(db, ids.values()), readings.many(db, ids.values())
    return {claim: (found[id], read[id]) for claim, id in ids.items() if id in read}


def _can_be_overturned(claim: Claim) -> bool:
    """Not what has a way of its own: evidence weighs a hypothesis, a calendar moves an event, a card ends a dispute.

    Nor a note of what someone else said, which stays true whatever is said later.
    """
    if claim.basis is Basis.HYPOTHESIS or claim.topic.startswith("calendar/") or claim.rivals:
        return False
    return claim.kind != Kind.NOTE or claim.voice is Voice.USER or claim.about is not None


def _start(claim: Claim, source: Record | None) -> datetime:
    if source and source.time is None:
        return claim.valid_from - _UNDATED
    return claim.restated or claim.valid_from


def _keep(db: Db, work: _Work, findings: list[Finding]) -> int:
    changed = 0
    still_there = records.many(db, [finding.record.id for finding in findings])
    for finding in findings:
        claim = claims.many(db, [finding.claim]).get(finding.claim)
        if claim is None or claim.status not in CURRENT | {Status.PROPOSED} or finding.record.id not in still_there:
            continue
        if finding.record.id in readings.settlers(db, claim.id):
            continue  # The user has reopened it.
        if finding.outcome and finding.sure:
            effects.settle(db, claim, finding.record, finding.outcome)
            changed += 1
        elif effects.doubt(db, claim, finding.record, finding.quote, settles=finding.outcome is not None):
            changed += 1
            if not claim.owed:
                changing.tie_tasks(db, claim, finding.quote)
    readings.set_matched(db, work.unmatched)
    meta.put(db, _CURSOR, work.last_claim)
    return changed
