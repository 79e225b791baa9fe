"""The lines around the panes: the goal and the loop's health above, long work below."""

from dataclasses import replace

from textual.content import Content
from textual.widget import Widget

from loomtui.domain.progress import Progress
from loomtui.loom import Loom
from loomtui.tui.widgets.pictures import bar
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow


class StatusLine(Widget):
    DEFAULT_CSS = "StatusLine { height: 1; padding: 0 1; }"

    def __init__(self, loom: Loom, badge: str | None) -> None:
        super().__init__()
        self._loom = loom
        self._badge = badge
        self._goal = ""
        self._facts: list[tuple[str, str]] = []

    def start(self) -> None:
        follow(self, self._loom, self.reload)
        self.set_interval(30, lambda: attempt(self, self.reload()))

    async def reload(self) -> None:
        from loomtui.domain.claims import Kind  # not before the first paint

        goals = await self._loom.memory.claims.state(kinds=[Kind.GOAL])
        project = await self._loom.projects.focus()
        if project:  # Its own goals come last, and so are the ones shown.
            goals = [goal for owner in (None, project) for goal in goals if goal.project == owner]
        goal = f"Goal: {goals[-1].text}" + (f" (+{len(goals) - 1})" if len(goals) > 1 else "") if goals else ""
        goal = f"[{project}] {goal}" if project else goal
        facts = await self._read_facts()
        if (goal, facts) != (self._goal, self._facts):
            self._goal, self._facts = goal, facts
            self.refresh()

    async def _read_facts(self) -> list[tuple[str, str]]:
        """Trouble comes first, since the end of the line is what gets dropped."""
        loom, config = self._loom, self._loom.settings.config
        loop, sources = await loom.loop.status(), await loom.connectors.status()
        if synced := [source.last_sync for source in sources if source.ok and source.last_sync]:
            # A sync by hand is a check too. Like Today, this goes by the source that was read longest ago.
            loop = replace(loop, last_tick=max(filter(None, [loop.last_tick, min(synced)])))
        facts = [(loop.summary(loom.settings.clock.now()), "$warning" if loop.failing else "dim")]
        facts.append((config.model.name if config.model else "no model", "dim"))
        backlog = await loom.memory.spending.backlog()
        if backlog.unread or backlog.cap_spent:
            facts.insert(0, (str(backlog), "$warning" if backlog.cap_spent else "dim"))
        for source in sources:
            facts.append((f"{source.name} failing", "$error") if source.error else (f"{source.name} ok", "dim"))
        facts += [(f"{w.agent} at work", "$accent") for w in await loom.delegations.recent() if w.state == "running"]
        return sorted(facts, key=lambda fact: fact[1] == "dim")

    def render(self) -> Content:
        badge = [(" ", ""), (f" {self._badge} ", "reverse $warning")] if self._badge else []
        left = Content.assemble(("loomtui", "bold $primary"), *badge, "  ")
        room = self.size.width - left.cell_length - min(len(self._goal), 28) - 2
        facts = [line(text, style) for text, style in self._facts]
        while (right := Content.styled(" · ", "dim").join(facts)).cell_length > room and len(facts) > 1:
            facts.pop()
        right = right.truncate(max(1, room), ellipsis=True)
        return left + line(self._goal, width=self.size.width - left.cell_length - right.cell_length - 1) + " " + right


class WorkLine(Widget):
    """Takes a row only while it has something to say."""

    DEFAULT_CSS = "WorkLine { height: 1; padding: 0 1; display: none; }"

    def __init__(self) -> None:
        super().__init__()
        self._running_work: dict[str, Progress] = {}
        self._advice = Content("")

    def advise(self, advice: Content) -> None:
        """What the line says while nothing runs."""
        self._advice, self.display = advice, True
        self.refresh()

    def show(self, work: str, progress: Progress | None, *, fades: bool = False) -> None:
        """Work that `fades` never reports its end, so it goes once it has been silent for a while."""
        if fades and progress:
            finished = progress.total is not None and progress.done >= progress.total
            self.set_timer(0.5 if finished else 6, lambda: self._fade(work, progress))
        if progress is None:
            self._running_work.pop(work, None)
        else:
            self._running_work[work] = progress
        self.display = bool(self._running_work or self._advice)
        self.refresh()

    def _fade(self, work: str, last: Progress) -> None:
        if self._running_work.get(work) is last:
            self.show(work, None)

    def render(self) -> Content:
        parts = (
            Content.assemble(bar(work.done / work.total, 12) if work.total else "…", " ", line(str(work), "$warning"))
            for work in self._running_work.values()
        )
        return (Content("   ").join(parts) or self._advice).truncate(self.size.width, ellipsis=True)
