"""Hands a task to an outside agent, shows its progress as it works, and stops it."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.errors import NotFound
from loomtui.domain.goals import TaskState
from loomtui.domain.guests import Delegation, DelegationState
from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.dialogs import Choose, Confirm
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt, follow

_STYLES = {DelegationState.DONE: "$success", DelegationState.FAILED: "$error"}
_EMPTY = "Nothing has been handed over. Press n to give one of your tasks to Claude Code, Codex or another agent."


class AgentsScreen(Page):
    TITLE = "Outside agents"
    DEFAULT_CSS = """
    AgentsScreen RowList { height: 6; }
    AgentsScreen Details { border-top: solid $pane-border; }
    """
    BINDINGS = [
        Binding("n", "hand_over", "Hand over a task", id="agents.hand_over"),
        Binding("x", "stop", "Stop", tooltip="Stop the agent", id="agents.stop"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._work: dict[str, Delegation] = {}
        self._rows = RowList(self._draw)
        self._output = Details()

    def compose_body(self) -> ComposeResult:
        yield from (self._rows, self._output)

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self) -> None:
        work = {one.card: one for one in await self.loom.delegations.recent()}
        if work != self._work or not work:
            newest = next((card for card in work if card not in self._work), None)
            self._work = work
            self._rows.set_rows(list(work), at=newest, empty=Content.styled(_EMPTY, "dim"))
            self.on_row_list_moved()

    def _draw(self, card: str, width: int) -> Content:
        work = self._work[card]
        return Content.assemble(
            line(card, "dim", 6),
            line(work.state, _STYLES.get(work.state, "$warning"), 10),
            line(f"{work.agent} on {work.task}", width=max(10, width - 32)),
            line(moment(work.started, self.loom.settings.clock.now()), "dim"),
        )

    def on_row_list_moved(self) -> None:
        work = self._work.get(self._rows.current or "")
        self._output.show([Block(shown(work.progress.strip() or "Nothing yet."))] if work else [])
        self._output.scroll_end(animate=False)
        self.refresh_bindings()

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.app.post_message(ItemRequested(event.key))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        work = self._work.get(self._rows.current or "")
        return action != "stop" or (work is not None and work.state is DelegationState.RUNNING)

    def action_stop(self) -> None:
        attempt(self, self.loom.delegations.cancel(self._rows.current or ""))

    def action_hand_over(self) -> None:
        attempt(self, self._hand_over())

    async def _hand_over(self) -> None:
        ask, loom = self.app.push_screen_wait, self.loom
        frontier = await loom.frontier.tree()
        tasks = {
            task.id: task.text for task in frontier.tasks if task.state is not TaskState.DONE and task.claim.current
        }
        agents = {agent.name: agent.name for agent in loom.delegations.agents() if agent.installed}
        if not tasks:
            raise NotFound("There is no open task. Add one under Goals and tasks.")
        if not agents:
            raise NotFound("No agent is installed. `loomtui agent list` shows the programs that are looked for.")
        if (task := await ask(Choose("Which task?", tasks))) and (agent := await ask(Choose("To whom?", agents))):
            note = f"{tasks[task]}\n\n{agent} gets this task and your working context. It runs as you, with no sandbox."
            if await ask(Confirm(f"Hand {task} to {agent}?", note)):
                card = await loom.delegations.propose(task, agent)
                if card.open:
                    await loom.cards.approve(card.id, channel="app", wait=False)
                self.notify(f"{agent} starts once the undo window of {card.id} has passed.")
