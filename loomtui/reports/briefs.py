"""The morning brief, the evening review, the weekly summary, and the user's own jobs."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

from loomtui.cards import upkeep
from loomtui.cards.cards import Cards
from loomtui.domain.errors import NotFound
from loomtui.domain.reports import Brief, Overview
from loomtui.memory.goals import tree
from loomtui.memory.memory import Memory
from loomtui.reports import parts
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store import briefs
from loomtui.store.db import Db
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.chat.chat import Chat

TITLES = {"morning": "Morning brief", "evening": "Evening review", "weekly": "Weekly summary"}
_DAY = timedelta(days=1)


class Briefs:
    def __init__(
        self, settings: Settings, store: Store, memory: Memory, cards: Cards, runs: Runs, chat: Callable[[], "Chat"]
    ) -> None:
        self._settings = settings
        self._store = store
        self._memory = memory
        self._cards = cards
        self._runs = runs
        self._chat = chat  # slow to import, and only a job needs it

    async def run(self, name: str, *, actor: str = "user", options: dict[str, str] | None = None) -> Overview:
        """One of the three briefs, or a job from `[loop.jobs]`, whose options `options` override."""
        if name not in TITLES:
            return await self._job(name, actor, options or {})
        async with self._runs.start(name, actor=actor) as run:
            await self._memory.curation.from_structure()
            await self._cards.refresh(run)
            return await self._store.read(_brief, name)

    async def deliver(self, name: str) -> None:
        """As the schedule runs it. An empty one stays silent."""
        overview = await self.run(name, actor="schedule")
        if not overview.empty:
            await self._store.write(briefs.add, name, overview.plain if name in TITLES else overview.text)

    async def past(self, *, unread: bool = False) -> list[Brief]:
        return await self._store.read(briefs.latest, unread=unread)

    async def mark_read(self, brief: Brief) -> None:
        await self._store.write(briefs.mark_read, brief.number)

    async def _job(self, name: str, actor: str, options: dict[str, str]) -> Overview:
        jobs = self._settings.config.loop.jobs
        if name not in jobs:
            raise NotFound(f"There is no brief or job {name!r}. Choose from: {', '.join([*TITLES, *jobs])}.")
        async with self._runs.start("job", actor=actor):
            text = await self._chat().job(name, jobs[name], options)
        return Overview(name, name, (), not text, text)


def _brief(db: Db, name: str) -> Overview:
    now, frontier, waiting = db.now, tree.read(db), upkeep.waiting(db)
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    cards, step = parts.waiting_cards(waiting, now), parts.next_step(frontier, waiting, now)
    if name == "morning":
        news = [parts.calendar(db, "Today", today, today + _DAY), cards, step, parts.changed(db, now - _DAY)]
        background = [parts.held_up(frontier)]
    elif name == "evening":
        tomorrow = parts.calendar(db, "Tomorrow", today + _DAY, today + 2 * _DAY)
        news, background = [parts.changed(db, today), parts.receipts(db, today), cards, tomorrow], [step]
    else:
        news = [parts.changed(db, now - 7 * _DAY), parts.receipts(db, now - 7 * _DAY), cards]
        news.append(parts.calendar(db, "The week ahead", now, today + 8 * _DAY))
        background = [parts.hypotheses(frontier), parts.holding(db), parts.held_up(frontier), step]
    title = f"{TITLES[name]}, {now:%A} {now.day} {now:%B}"
    # What has not moved is shown beside news, but is no reason to interrupt.
    return Overview.of(name, title, [parts.goals(frontier), *news, *background], empty=not any(p.lines for p in news))
