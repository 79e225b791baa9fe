"""Where things stand: the goal, what changed, what holds, what is next and why, and what waits."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from loomtui.domain.reports import Overview
from loomtui.runtime.cards import upkeep
from loomtui.runtime.goals import tree
from loomtui.runtime.reports import parts
from loomtui.store import meta, watching
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_OPENED = "resume.opened"
_AT_LEAST = timedelta(days=7)


class Resumer:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    async def build(self, since: datetime | None = None) -> Overview:
        """By default it covers the user's last absence, and at least a week."""
        await self._runtime.cards.refresh()
        if since is None:
            now = self._runtime.settings.clock.now()
            last = await self._runtime.store.read(watching.user_last_acted, now - self._absence)
            since = min(last or now, now - _AT_LEAST)
        return await self._runtime.store.read(_resume, since)

    async def greeting(self) -> Overview | None:
        """For the app's start: something only on its first start or after an absence, and never an empty one."""
        now, last = self._runtime.settings.clock.now(), await self._runtime.store.write(_note_visit)
        if last and timedelta() <= now - last < self._absence:
            return None
        overview = await self.build(last if last and last < now else None)
        return None if overview.empty else overview

    @property
    def _absence(self) -> timedelta:
        return timedelta(hours=self._runtime.settings.config.loop.away_hours)


def _note_visit(db: Db) -> datetime | None:
    """When the user was last in the app, going by its last start and by what they did after that."""
    opened: float | None = meta.get(db, _OPENED)
    meta.put(db, _OPENED, db.now.timestamp())
    if opened is None:
        return None
    return max(filter(None, [db.time(opened), watching.user_last_acted(db, db.now)]))


def _resume(db: Db, since: datetime) -> Overview:
    frontier, waiting = tree.read(db), upkeep.waiting(db)
    found = (
        parts.goals(frontier),
        parts.changed(db, since),
        parts.holding(db),
        parts.hypotheses(frontier),
        parts.next_step(frontier, waiting, db.now),
        parts.held_up(frontier),
        parts.waiting_cards(waiting, db.now),
    )
    return Overview.of("resume", "Where things stand", found, empty=not any(part.lines for part in found))
