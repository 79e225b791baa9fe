"""Lists of each layer, and all that surrounds one claim or record."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path

from loomtui.domain.claims import Claim, ClaimEvent, Relation
from loomtui.domain.entities import Entity
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Layer, Record
from loomtui.domain.times import parse_time
from loomtui.domain.topics import in_order
from loomtui.memory.ledger import Ledger
from loomtui.store import backups, claims, entities, listing, records
from loomtui.store.db import Db
from loomtui.store.errors import StoreError
from loomtui.store.listing import Filter
from loomtui.store.store import Store

_FILTER = re.compile(r'\b(kind|author|source|since|until):("[^"]*"?|\S*)')
_MOST_COVERED = 200


@dataclass(frozen=True, slots=True)
class ClaimView:
    claim: Claim
    sources: dict[str, Record]
    history: list[Claim]  # every claim on its topic, earliest first
    events: list[ClaimEvent]
    rests_on: list[Claim]
    dependants: list[Claim]
    evidence: list[tuple[Relation, Claim]]  # for or against it
    bears_on: list[tuple[Relation, Claim]]  # what it is evidence for or against
    entities: list[Entity]


@dataclass(frozen=True, slots=True)
class RecordView:
    record: Record
    claims: list[Claim]  # that quote it
    before: Record | None
    after: Record | None
    covers: list[Record]
    summaries: list[Record]


def parse_filter(typed: str, now: datetime) -> Filter:
    """Words, and any of `kind:decision author:ana source:notes since:2026-03-01 until:"last week"`."""
    named = {match[1]: match[2].strip('"') or None for match in _FILTER.finditer(typed)}
    since, until = named.get("since"), named.get("until")
    return Filter(
        words=_FILTER.sub("", typed).strip(),
        kind=named.get("kind"),
        author=named.get("author"),
        source=named.get("source"),
        since=parse_time(since, now, past=True) if since else None,
        until=parse_time(until, now, past=True, default=time.max) if until else None,
    )


class Browser:
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger

    async def ids(self, layer: Layer, wanted: Filter, *, current_only: bool = False) -> list[str]:
        await self._ledger.catch_up()
        return await self._store.read(listing.ids, layer, wanted, current_only=current_only)

    async def fetch(self, ids: Iterable[str]) -> dict[str, Claim | Record]:
        """Those of these claims and records that exist."""

        def both(db: Db, wanted: list[str]) -> dict[str, Claim | Record]:
            found = claims.many(db, filter(IdKind.CLAIM.owns, wanted))
            return {**found, **records.many(db, filter(IdKind.RECORD.owns, wanted))}

        return await self._store.read(both, list(ids))

    async def export_markdown(self, folder: str | Path) -> list[str]:
        """Write the state as readable files. Returns their paths inside `folder`."""
        from loomtui.memory import readable

        with suppress(StoreError):  # A store that is full or read-only can still be read out.
            await self._ledger.catch_up()
        files = await self._store.read(readable.pages)
        await asyncio.to_thread(readable.write, Path(folder), files)
        with suppress(StoreError):
            await self._store.write(lambda db: backups.note(db, Path(folder).resolve()))
        return list(files)

    async def view(self, id: str) -> ClaimView | RecordView:
        await self._ledger.catch_up()
        if IdKind.CLAIM.owns(id):
            return await self._store.read(_claim_view, id)
        return await self._store.read(_record_view, id)


def _claim_view(db: Db, id: str) -> ClaimView:
    claim = claims.get(db, id)
    links = [link for link in claims.links(db, id) if link.relation is not Relation.DEPENDS_ON]
    linked = claims.many(db, [end for link in links for end in (link.claim, link.target)])
    return ClaimView(
        claim=claim,
        sources=records.many(db, [quote.record for quote in claim.sources]),
        history=in_order(claims.on_topic(db, claim.topic)),
        events=claims.events_of(db, [id]),
        rests_on=list(claims.many(db, claim.depends_on).values()),
        dependants=claims.dependants(db, id),
        evidence=[(link.relation, linked[link.claim]) for link in links if link.target == id],
        bears_on=[(link.relation, linked[link.target]) for link in links if link.claim == id],
        entities=entities.of_claims(db, [id]),
    )


def _record_view(db: Db, id: str) -> RecordView:
    record = records.get(db, id)
    before, after = (None, None) if record.kind == "statement" else listing.neighbours(db, record)
    return RecordView(
        record=record,
        claims=claims.quoting(db, [id]),
        before=records.get(db, before) if before else None,
        after=records.get(db, after) if after else None,
        covers=list(records.many(db, records.covered_by(db, id)[:_MOST_COVERED]).values()),
        summaries=list(records.many(db, records.summaries_of(db, [id])).values()),
    )
