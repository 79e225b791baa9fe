"""Turns items into hits, and marks those that no longer hold."""

from collections.abc import Sequence
from datetime import datetime

from loomtui.domain import topics
from loomtui.domain.claims import Claim, Status
from loomtui.domain.readings import Outcome
from loomtui.domain.records import Hit, Layer, Record
from loomtui.domain.text import folded, holds_words
from loomtui.memory.recall.excerpts import words_matched
from loomtui.store import claims, readings, records
from loomtui.store.db import Db
from loomtui.store.index import id_of


class HitMaker:
    """Judges claims as they stand now, or as they stood at `as_of`."""

    def __init__(self, db: Db, as_of: datetime | None, query: str) -> None:
        self._db = db
        self._query = query
        self._as_of = as_of
        self._topics: dict[str, dict[str, Claim]] = {}

    def hits(self, scored: Sequence[tuple[int, float]]) -> list[Hit]:
        """In the order given, without the claims that were revoked."""
        ids = [id_of(item) for item, _ in scored]
        found_records = records.many(self._db, [id_of(item) for item, _ in scored if item > 0])
        found_claims = claims.many(self._db, [id_of(item) for item, _ in scored if item < 0])
        quoting: dict[str, list[Claim]] = {}
        for claim in claims.quoting(self._db, found_records):
            for quote in claim.sources:
                quoting.setdefault(quote.record, []).append(claim)
        hits = []
        for id, (_, score) in zip(ids, scored, strict=True):
            if id in found_records:
                hits.append(self._of_record(found_records[id], quoting.get(id, []), score))
            elif id in found_claims and (claim := self._then(found_claims[id])).status is not Status.REVOKED:
                hits.append(self._of_claim(claim, score))
        return hits

    def _of_record(self, record: Record, quoting: list[Claim], score: float) -> Hit:
        judged = [self._then(claim) for claim in quoting]
        changed = [claim for claim in judged if self._was_changed(claim) or self._was_withdrawn(claim, record)]
        in_part = changed and record.layer is Layer.KNOWLEDGE
        return Hit(
            id=record.id,
            layer=record.layer,
            text=record.text,
            author=record.author,
            time=record.time,
            source=record.source,
            source_id=record.source_id,
            score=score,
            outdated=bool(changed),
            replaced_by=next(filter(None, map(self._replacement, changed)), None),
            kind=record.kind,
            title=record.title,
            place=record.place,
            thread=record.thread,
            local_only=record.local_only,
            holding=self._holding(record, changed, [claim for claim in judged if claim.current]) if in_part else "",
        )

    def _holding(self, note: Record, changed: list[Claim], current: list[Claim]) -> str:
        """A note is often a list of unrelated lines, so one that no longer holds does not spoil the others."""
        fallen, standing = _quoted_lines(note, changed), _quoted_lines(note, current)
        stale, rest = [], []
        for line in note.text.splitlines():
            said = folded(line)
            if any(holds_words(said, quote) for quote in fallen) and not any(holds_words(said, q) for q in standing):
                stale.append(line)
            elif said and not said.startswith("#"):
                rest.append(line)
        holding = "\n".join(rest)
        wanted = stale and words_matched(holding, self._query) > words_matched("\n".join(stale), self._query)
        return holding if wanted else ""

    def _of_claim(self, claim: Claim, score: float) -> Hit:
        origin = records.get(self._db, claim.sources[0].record) if claim.sources else None
        return Hit(
            id=claim.id,
            layer=Layer.INTERPRETATION,
            text=claim.text,
            author=claim.author,
            time=claim.valid_from,
            source=origin.source if origin else "",
            source_id=None,
            score=score,
            outdated=claim.status in (Status.SUPERSEDED, Status.EXPIRED),
            replaced_by=self._replacement(claim),
            kind=claim.kind,
            title=claim.about,
            basis=claim.basis,
            status=claim.status,
            local_only=claim.local_only,
        )

    def _was_changed(self, claim: Claim) -> bool:
        """The same words in a stronger voice supersede a claim, but do not outdate its source."""
        return claim.status is Status.SUPERSEDED and folded(self._last(claim).text) != folded(claim.text)

    def _was_withdrawn(self, claim: Claim, record: Record) -> bool:
        """Revoking a paraphrase says only that it was a poor one. Revoking the record's own words outdates them.

        So does taking back what was said, in a later record.
        """
        if claim.status is Status.REVOKED and Outcome.WITHDRAWN in readings.settlers(self._db, claim.id).values():
            return True
        if claim.status is not Status.REVOKED or not holds_words(folded(record.text), said := folded(claim.text)):
            return False
        return not any(other.current and folded(other.text) == said for other in self._on_topic(claim.topic).values())

    def _replacement(self, claim: Claim) -> str | None:
        last = self._last(claim)
        return last.id if last.id != claim.id and last.status is not Status.REVOKED else None

    def _last(self, claim: Claim) -> Claim:
        """The end of its chain of successors."""
        passed = {claim.id}
        while claim.superseded_by and claim.superseded_by not in passed:
            passed.add(claim.superseded_by)
            claim = self._on_topic(claim.topic).get(claim.superseded_by, claim)
        return claim

    def _then(self, claim: Claim) -> Claim:
        return self._on_topic(claim.topic)[claim.id] if self._as_of else claim

    def _on_topic(self, topic: str) -> dict[str, Claim]:
        if topic not in self._topics:
            members = claims.on_topic(self._db, topic)
            members = topics.as_of(members, self._as_of) if self._as_of else members
            self._topics[topic] = {claim.id: claim for claim in members}
        return self._topics[topic]


def _quoted_lines(record: Record, quoting: list[Claim]) -> set[str]:
    quotes = (quote.quote for claim in quoting for quote in claim.sources if quote.record == record.id)
    return {folded(line) for quote in quotes for line in quote.splitlines()} - {""}
