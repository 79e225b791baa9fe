"""Ticks on request, and runs the schedule and the deferred work for as long as the app or `serve` is up."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from loomtui.actions.executor import Executor
from loomtui.domain.errors import LoomError
from loomtui.domain.progress import Report, unreported
from loomtui.domain.times import span
from loomtui.reports.briefs import Briefs, gathered
from loomtui.run.run import Run, Runs
from loomtui.settings import locks
from loomtui.settings.settings import Settings
from loomtui.store import briefs, meta, watching
from loomtui.store.db import Db
from loomtui.store.store import Store
from loomtui.tick import schedule

if TYPE_CHECKING:
    from loomtui.tick.tick import Tick, Ticked

TRIGGERS = ("tick", "upkeep")  # An upkeep is a tick that does not sync.
_LAST = "loop.tick"
_ELECTION_SECONDS = 2.0
_CLOCK_SECONDS = 20.0  # Timers stand still while a laptop sleeps, so the clock is read again this often.
_QUIET_SECONDS = 0.5
_SLOW_SECONDS = 3.0
_PATIENCE = 20  # quiet spells to wait for, before working beside a long ingest


@dataclass(frozen=True, slots=True)
class LoopStatus:
    last_tick: datetime | None
    next_tick: datetime
    failing: tuple[str, ...]  # the parts of the last tick that had a problem

    def summary(self, now: datetime) -> str:
        if self.last_tick is None:
            return "not checked yet"
        age = now.timestamp() - self.last_tick.timestamp()
        when = "checked just now" if age < 60 else f"checked {span(age)} ago"
        return f"{when}, {self.failing[0]} failed" if self.failing else when


class Loop:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        runs: Runs,
        executor: Executor,
        briefs: Briefs,
        tick: Callable[[Run, Report], "Tick"],
    ) -> None:
        self._settings = settings
        self._store = store
        self._runs = runs
        self._executor = executor
        self._briefs = briefs
        self._tick = tick
        self.leading = False  # whether this process is the one that runs the schedule
        self._seen: tuple[int, ...] = ()

    async def tick(self, report: Report = unreported, *, actor: str = "user", dry: bool = False) -> "Ticked":
        """Sync, make cards, and do a share of the deferred work. With nothing new, it calls no model."""
        if not dry:
            await self._store.write(_begin_tick)  # first, so that a tick that fails is not tried again at once
        result = await self._perform("tick", report, actor, dry=dry)
        if result.problems:
            await self._store.write(_note_tick, list(result.problems))
        return result

    async def status(self) -> LoopStatus:
        last, failing = await self._store.read(_last_tick)
        return LoopStatus(
            last, schedule.next_tick(last, self._settings.config.loop, self._settings.clock.now()), failing
        )

    async def upcoming(self) -> dict[str, datetime | None]:
        jobs = await self._store.read(schedule.upcoming, self._settings.config.loop)
        return {"tick": (await self.status()).next_tick, **jobs}

    async def serve(self, report: Report = unreported) -> None:
        """Until cancelled. Of several processes exactly one leads, and another takes over when it ends or dies."""
        while True:
            with locks.attempt(locks.lock_file(self._settings.paths, "leader")) as self.leading:
                try:
                    if self.leading:
                        await self._lead(report)
                except LoomError:
                    await asyncio.sleep(_CLOCK_SECONDS)  # The store is failing, as on a full disk. That may pass.
                finally:
                    self.leading = False
            await asyncio.sleep(_ELECTION_SECONDS)

    async def run_due(self, report: Report = unreported) -> bool:
        """Whatever the schedule or new material calls for right now. Returns whether there is a backlog."""
        with suppress(LoomError):  # A config that is being edited keeps its last good values.
            if not self._settings.first_run:
                self._settings.reload()
        config, now = self._settings.config.loop, self._settings.clock.now()
        await self._executor.resume()
        seen, self._seen = self._seen, await self._news()
        result = None
        on_time = (await self.status()).next_tick.timestamp() <= now.timestamp()
        if on_time or await self._store.read(watching.sync_wanted):
            result = await self.tick(report, actor="schedule")
        elif seen != self._seen:
            result = await self._perform("upkeep", report, "schedule")
        if await self._store.read(schedule.needs_noting, config):
            for name in gathered(await self._store.write(schedule.take_due, config)):
                try:
                    await self._briefs.deliver(name)
                except LoomError as error:
                    await self._store.write(briefs.add, name, f"This could not run. {error}")
        if backlog := bool(result and result.backlog):
            self._seen = ()
        return backlog

    async def _perform(self, trigger: str, report: Report, actor: str, *, dry: bool = False) -> "Ticked":
        async with self._runs.start(trigger, actor=actor, dry=dry) as run:
            return await self._tick(run, report).perform(sync=trigger == "tick")

    async def _lead(self, report: Report) -> None:
        """A round that a slow model holds up carries on beside the next, so that new mail never waits for it."""
        rounds: set[asyncio.Task[bool]] = set()
        try:
            while True:
                rounds.add(asyncio.create_task(self.run_due(report)))
                over, rounds = await asyncio.wait(rounds, timeout=_SLOW_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                if True not in [task.result() for task in over]:
                    await self._wait_for_news()
        finally:
            for task in rounds:
                task.cancel()
            await asyncio.gather(*rounds, return_exceptions=True)

    async def _wait_for_news(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOCK_SECONDS), aclosing(self._store.changes()) as changes:
                async for _ in changes:
                    if await self._news() != self._seen:
                        break
            for _ in range(_PATIENCE):
                news = await self._news()
                await asyncio.sleep(_QUIET_SECONDS)
                if news == await self._news():
                    break

    async def _news(self) -> tuple[int, ...]:
        """Moves when there are new records, claims or approvals, and not for the loop's own bookkeeping."""
        marks = await self._store.read(watching.marks)
        return marks.records, marks.events, marks.intents


def _begin_tick(db: Db) -> None:
    watching.want_sync(db, False)
    _note_tick(db, [])


def _note_tick(db: Db, failing: list[str]) -> None:
    meta.put(db, _LAST, [db.now.timestamp(), failing])


def _last_tick(db: Db) -> tuple[datetime | None, tuple[str, ...]]:
    time, failing = meta.get(db, _LAST, [None, []])
    return db.time(time), tuple(failing)
