"""The morning brief, the evening review, the weekly summary, and the user's own jobs."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

from loomtui.cards.cards import Cards
from loomtui.domain.agenda import midnight
from loomtui.domain.errors import NotFound
from loomtui.domain.reports import Brief, Overview
from loomtui.memory.goals import tree
from loomtui.memory.memory import Memory
from loomtui.reports import parts, today, visits
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store import briefs
from loomtui.store.db import Db
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.chat.chat import Chat

CATCH_UP = "catch-up"
TITLES = {"morning": "Morning brief", "evening": "Evening review", "weekly": "Weekly summary", CATCH_UP: "Catching up"}
_DAY = timedelta(days=1)


def gathered(due: list[str]) -> list[str]:
    """What to deliver of all that is due. Several briefs at once mean an absence, which gets one catch-up."""
    if sum(name in TITLES for name in due) < 2:
        return due
    return [*(name for name in due if name not in TITLES), CATCH_UP]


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
        """One of the briefs, or a job from `[loop.jobs]`, whose options `options` override."""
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
            text, replaces = (overview.plain, TITLES) if name in TITLES else (overview.text, {})
            await self._store.write(briefs.add, name, text, replaces)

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
    now, start = db.now, midnight(db.now)
    since = {"morning": now - _DAY, "evening": start, "weekly": now - 7 * _DAY}.get(name) or visits.news_since(db)
    view, frontier = today.read(db, since), tree.read(db)
    cards, step, changed = parts.waiting_cards(view.cards, now), view.part("next"), view.part("changed")
    if name == "evening":
        tomorrow = parts.calendar(db, "Tomorrow", start + _DAY, start + 2 * _DAY)
        news, background = [changed, parts.receipts(db, since), cards, tomorrow], [step]
    elif name == "weekly":
        news = [changed, parts.receipts(db, since), cards, parts.calendar(db, "The week ahead", now, start + 8 * _DAY)]
        background = [view.part(name) for name in ("i_owe", "owed", "doubts")]
        background += [parts.hypotheses(frontier), parts.holding(db), parts.held_up(frontier), step]
    else:
        news, background = [*view.parts, cards], [parts.held_up(frontier)]
    title = f"{TITLES[name]}, {now:%A} {now.day} {now:%B}"
    # What has not moved is shown beside news, but is no reason to interrupt.
    return Overview.of(name, title, [parts.goals(frontier), *news, *background], empty=not any(p.lines for p in news))
