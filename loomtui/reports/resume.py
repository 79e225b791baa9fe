"""Where things stand: the goal, what changed, what holds, what is next and why, and what waits."""

from datetime import datetime, timedelta

from loomtui.cards.cards import Cards
from loomtui.domain.conversations import cited_in
from loomtui.domain.reports import Resume
from loomtui.domain.times import day
from loomtui.memory.goals import tree
from loomtui.reports import parts, today, visits
from loomtui.settings.settings import Settings
from loomtui.store import watching
from loomtui.store.db import Db
from loomtui.store.store import Store

_AT_LEAST = timedelta(days=7)


class Resumer:
    def __init__(self, settings: Settings, store: Store, cards: Cards) -> None:
        self._settings = settings
        self._store = store
        self._cards = cards

    async def build(self, since: datetime | None = None) -> Resume:
        """By default it covers the user's last absence, and at least a week."""
        await self._cards.refresh()
        if since is None:
            now = self._settings.clock.now()
            last = await self._store.read(watching.user_last_acted, now - self._absence)
            since = min(last or now, now - _AT_LEAST)
        return await self._store.read(_resume, since)

    async def greeting(self) -> Resume | None:
        """Something only on the first visit or after an absence, and never an empty one."""
        now, last = self._settings.clock.now(), await self._store.read(visits.last)
        await self._store.write(visits.note)
        if last and timedelta() <= now - last < self._absence:
            return None
        overview = await self.build(last if last and last < now else None)
        return None if overview.empty else overview.at_a_glance()

    @property
    def _absence(self) -> timedelta:
        return timedelta(hours=self._settings.config.loop.away_hours)


def _resume(db: Db, since: datetime) -> Resume:
    view, frontier = today.read(db, since), tree.read(db)
    changed, step = view.part("changed"), view.part("next")
    told = {id for line in changed.lines for id in cited_in(line.text + line.citation)}
    told |= {line.id for line in step.lines if line.id}
    urgent = sum(card.priority == 0 or bool(card.due and card.due.date() == db.now.date()) for card in view.cards)
    waiting = parts.waiting_cards(view.cards, db.now, told, most=min(8, max(3, urgent)))
    told |= {line.id for line in waiting.lines if line.id}
    found = (
        parts.goals(frontier),
        view.part("calendar"),
        changed,
        view.part("doubts"),
        parts.holding(db, told),
        parts.hypotheses(frontier, told),
        step,
        parts.held_up(frontier),
        *(parts.untold(view.part(name), told) for name in ("i_owe", "tasks_due", "owed")),
        waiting,
    )
    title = "Where things stand" + f", and what changed since {day(since, db.now)}" * bool(changed.lines)
    return Resume.of("resume", title, found, empty=not any(part.lines for part in found))
