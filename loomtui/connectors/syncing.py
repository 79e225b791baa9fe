"""One sync of one connector: its batches go into memory, and a failure makes it back off."""

import asyncio
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from typing import Any

from loomtui.connectors.acting import failure
from loomtui.connectors.protocol import Batch, Connector, RateLimited, setup_of, source_of
from loomtui.domain.progress import Progress, Report
from loomtui.domain.records import Entry, Record
from loomtui.domain.text import one_line
from loomtui.ingest.problems import Problem
from loomtui.memory.filing import file_entries
from loomtui.memory.intake import Intake
from loomtui.memory.reading import mail_rulings
from loomtui.memory.reading.effects import HORIZON
from loomtui.store import connectors, triage
from loomtui.store.connectors import State
from loomtui.store.db import Db
from loomtui.store.store import Store

_FIRST_WAIT = timedelta(minutes=5)
_LONGEST_WAIT = timedelta(hours=2)
_CLOCK_SLACK = timedelta(days=1)  # No wait is longer, so a stored time further ahead comes from a wrong clock.
_DELIVERY_SLACK = timedelta(days=7)  # A mail's own date may be later than its arrival.
_REQUESTS_PER_BATCH = 4  # a server that drips bytes never trips a socket's timeout, so each batch has a deadline


@dataclass(slots=True)
class Synced:
    name: str
    added: int = 0
    updated: int = 0
    skipped: list[Problem] = field(default_factory=list)
    error: str | None = None

    def __str__(self) -> str:
        skipped = f", {len(self.skipped):,} could not be read" if self.skipped else ""
        return f"{self.name}: {self.error or f'{self.added:,} new, {self.updated:,} updated{skipped}.'}"


def is_due(connector: Connector[Any], state: State, now: datetime) -> bool:
    if state.retry_at:
        return not now < state.retry_at <= now + _CLOCK_SLACK
    pause = timedelta(minutes=connector.options.every_minutes)
    return not (state.last_sync and state.last_sync <= now < state.last_sync + pause)


class Sync:
    def __init__(self, connector: Connector[Any], state: State, store: Store, intake: Intake) -> None:
        self._connector = connector
        self._state = state
        self._store = store
        self._intake = intake
        self._result = Synced(connector.name)

    async def run(self, report: Report, seconds: float | None) -> Synced:
        """After `seconds` no further batch is asked for; the next sync carries on from the cursor."""
        clock = self._connector.settings.clock
        if self._state.last_sync and self._state.last_sync > clock.now() + _CLOCK_SLACK:
            # A cursor that waits for that date would pass over all that comes before it.
            cursor = {key: value for key, value in self._state.cursor.items() if key not in ("since", "started")}
            self._state = replace(self._state, cursor=cursor)
        try:
            await self._pull(report, seconds)
            await self._note_put_away(clock.now())
            state = replace(self._state, last_sync=clock.now(), error=None, failures=0, retry_at=None)
        except Exception as error:  # Whatever a source or another package's connector does, the others go on.
            self._result.error = failure(self._connector, error)
            wait = min(_FIRST_WAIT * 2 ** min(self._state.failures, 10), _LONGEST_WAIT)
            retry_at = error.until if isinstance(error, RateLimited) else clock.now() + wait
            state = replace(self._state, error=self._result.error, failures=self._state.failures + 1, retry_at=retry_at)
        if skipped := self._result.skipped:
            more = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
            first = one_line(f"{skipped[0].path}: {skipped[0].reason}", 300)
            state = replace(state, skipped=f"{first}{more}, on {clock.now():%Y-%m-%d}")
        await self._store.write(connectors.put, self._connector.name, setup_of(self._connector), state)
        return self._result

    async def _pull(self, report: Report, seconds: float | None) -> None:
        loop = asyncio.get_running_loop()
        started = loop.time()
        batches = self._connector.poll(self._state.cursor)
        while seconds is None or loop.time() - started < seconds:
            async with asyncio.timeout(self._connector.options.timeout * _REQUESTS_PER_BATCH):
                batch = await anext(batches, None)
            if batch is None:
                return
            await self._keep(batch)
            report(Progress(f"Syncing {self._connector.name}", self._result.added))

    async def _note_put_away(self, now: datetime) -> None:
        """Mail that the user has archived or deleted elsewhere no longer waits here."""
        period = now - HORIZON, now + _CLOCK_SLACK
        waiting = await self._store.read(triage.perhaps_waiting, source_of(self._connector), *period)
        ids = {record.id: record.mail.message_id for record in waiting if record.mail and record.mail.message_id}
        if not ids:
            return
        async with asyncio.timeout(self._connector.options.timeout * _REQUESTS_PER_BATCH):
            present = await self._connector.in_inbox(min(record.when for record in waiting) - _DELIVERY_SLACK)
        if present is not None and (gone := [id for id, message in ids.items() if message not in present]):
            await self._store.write(mail_rulings.put_away, gone)

    async def _keep(self, batch: Batch) -> None:
        result, source = self._result, source_of(self._connector)
        result.skipped += batch.problems
        if files := batch.files:
            read = await self._intake.files(files.changed, mine=files.mine)
            result.added += read.added
            result.updated += read.updated
            result.skipped += read.failed
            if files.prune:
                await self._intake.drop_missing(files.prune)
        state = replace(self._state, cursor=batch.cursor)

        def move_cursor(db: Db) -> None:
            ended = [_ended(record) for record in connectors.standing(db, source, list(batch.ended))]
            result.updated += file_entries(db, source, filter(None, ended)).updated
            connectors.put(db, self._connector.name, setup_of(self._connector), state)

        filed = await self._intake.add(source, batch.entries, also=move_cursor)
        self._state = state
        result.added += filed.added
        result.updated += filed.updated


def _ended(record: Record) -> Entry | None:
    """The version of a record that says its event is off, or that its request no longer waits."""
    entry = Entry(**{part.name: getattr(record, part.name) for part in fields(Entry)})
    if entry.event and not entry.event.cancelled:
        return replace(entry, text=f"Cancelled: {entry.text}", event=replace(entry.event, cancelled=True))
    if entry.request and entry.request.open:
        return replace(entry, request=replace(entry.request, open=False))
    return None
