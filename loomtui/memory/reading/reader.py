"""The built-in reader as a service. Its queue is in the store, so any process can carry on where another stopped."""

import asyncio
import os
from contextlib import aclosing
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.readings import Origin
from loomtui.domain.records import Record, Voice
from loomtui.memory.giving_way import GivingWay
from loomtui.memory.reading import built_in, effects, lessons, matching
from loomtui.memory.reading.scoring import Scored, Scorer
from loomtui.models.models import Models
from loomtui.settings.settings import Settings
from loomtui.store import correspondents, readings
from loomtui.store.db import Db
from loomtui.store.store import Store

_BATCH = 16
_AT_ONCE = min((os.cpu_count() or 1) + 1, 4)  # enough to keep the cores busy; more would slow the keys
_SOLD_BEFORE = 1.5
# Sharing one of these domains does not make two people colleagues.
_PUBLIC_MAIL = (
    "gmail.",
    "googlemail.",
    "outlook.",
    "hotmail.",
    "live.",
    "yahoo.",
    "icloud.",
    "me.",
    "aol.",
    "gmx.",
    "web.",
    "proton",
    "fastmail.",
    "qq.",
    "163.",
)


@dataclass(slots=True)
class Read:
    records: int = 0
    claims: int = 0  # made, settled or put in doubt
    waiting: int = 0


class BuiltInReader:
    def __init__(self, settings: Settings, store: Store, models: Models, giving_way: GivingWay) -> None:
        self._settings = settings
        self._store = store
        self._models = models
        self._giving_way = giving_way
        self._running = asyncio.Lock()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def run(self, report: Report = unreported, *, older: int | None = None) -> Read:
        """Read all recent mail and notes, and then at most `older` other records. Cheap when nothing is new."""
        async with self._running:
            result = Read(waiting=await self._store.read(readings.count_unread))
            if not result.waiting and not await self._store.read(matching.is_due):
                return result
            me = self._settings.config.me
            async with aclosing(Scorer(self._models.embedder, me.name)) as scorer:
                if result.waiting:
                    lately = self._settings.clock.now() - effects.HORIZON
                    recent = await self._store.read(readings.count_unread, lately)
                    total = result.waiting if older is None else min(result.waiting, recent + older)
                    await self._read(scorer, lately, total, result, report)
                result.claims += await matching.match(self._store, scorer, me)
            result.waiting = await self._store.read(readings.count_unread)
            return result

    async def _read(self, scorer: Scorer, lately: datetime, total: int, result: Read, report: Report) -> None:
        me = self._settings.config.me
        known = await self._store.read(correspondents.written_to, me.addresses)
        taught = await self._store.read(lessons.latest)
        while batch := await self._store.read(_next, lately, min(_BATCH, total - result.records)):
            if total > _BATCH:  # Less is over before it could be read, and the line would only make the screen jump.
                report(Progress("Reading", result.records, total))
            gists = [
                lessons.gist(one) for one in (*batch, *(lesson.record for lesson in taught)) if taught and one.mail
            ]
            vectors = await scorer.vectors(gists)
            current = [record for record in reversed(batch) if not record.retired]
            scored = await asyncio.gather(*(self._score(scorer, record) for record in current))
            weights = [lessons.weigh(record, taught, vectors) for record in current]
            await self._giving_way.wait()
            result.claims += await self._store.write(
                self._keep, batch, list(zip(current, scored, weights, strict=True)), known
            )
            result.records += len(batch)

    async def _score(self, scorer: Scorer, record: Record) -> Scored:
        async with self._turns:
            await self._giving_way.wait()
            return await scorer.score(record)

    def _keep(self, db: Db, batch: list[Record], scores: list[tuple[Record, Scored, float]], known: set[str]) -> int:
        readings.dequeue(db, [record.id for record in batch])
        made = 0
        for record, scored, taught in scores:
            reading = built_in.read(record, scored, self._history(db, record, known, taught), self._settings.config.me)
            made += len(effects.apply(db, reading).made)
        return made

    def _history(self, db: Db, record: Record, known: set[str], taught: float) -> built_in.History:
        me, mail = self._settings.config.me, record.mail
        if mail is None:
            return built_in.History()
        if record.voice is Voice.USER:
            first = next((address for address in mail.to if not me.owns(address)), "")
            return built_in.History(recipient=correspondents.name_of(db, first) or mail.name_of(first))
        domain = mail.sender.rpartition("@")[2]
        colleague = not domain.startswith(_PUBLIC_MAIL) and any(
            own.lower().endswith(f"@{domain}") for own in me.addresses
        )
        origins = correspondents.origins(db, record)
        sold = (Origin.COLD in origins) - (Origin.PERSON in origins)
        return built_in.History(
            known=colleague or mail.sender in known,
            writes_again=correspondents.writes_again(db, record),
            sold_before=_SOLD_BEFORE * sold,
            taught=taught,
        )


def _next(db: Db, lately: datetime, limit: int) -> list[Record]:
    return readings.next_unread(db, limit, lately) or readings.next_unread(db, limit)
