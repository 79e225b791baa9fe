"""The goal view: the tree, why each task exists, and the evidence."""

from collections.abc import Awaitable
from datetime import time

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.claims import Claim
from loomtui.domain.goals import Goal, Task, TaskState
from loomtui.domain.ids import IdKind
from loomtui.domain.times import parse_time
from loomtui.loom import Loom
from loomtui.tui.goals import drawing
from loomtui.tui.goals.editing import TaskEditing
from loomtui.tui.widgets.details import Details
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.work import attempt, follow


class GoalsScreen(Page):
    TITLE = "Goals and tasks"
    DEFAULT_CSS = """
    GoalsScreen RowList { height: auto; min-height: 3; max-height: 50%; }
    GoalsScreen Details { border-top: solid $pane-border; }
    """
    BINDINGS = [
        Binding("x", "move('done')", "Done", tooltip="Mark the task done, or open it again", id="goals.done"),
        Binding("t", "add('task')", "Task", tooltip="Add a task under this, or after this task", id="goals.task"),
        Binding("e", "change('reword')", "Edit", id="goals.edit"),
        Binding("l", "change('redate')", "Date", tooltip="Give it another due date", id="goals.date"),
        Binding("u", "undo", "Undo", show=False, id="goals.undo"),
        Binding("m", "change('move')", "Move it under another goal", show=False, id="goals.move"),
        Binding("D,delete", "change('delete')", "Delete it", show=False, id="goals.delete"),
        Binding("d", "move('doing')", "Doing", tooltip="Mark the task as doing, or as next again", id="goals.doing"),
        Binding("w", "move('waiting')", "Wait", tooltip="Wait for a reply, a date or a ruling", id="goals.wait"),
        Binding("b", "move('blocked')", "Block", id="goals.block"),
        Binding("s", "terms", "Success and stop", id="goals.terms"),
        Binding("n", "add('goal')", "Goal", tooltip="Add a goal", id="goals.goal"),
        Binding("h", "add('hypothesis')", "Hypothesis", tooltip="Add a hypothesis", id="goals.hypothesis"),
        Binding("c", "add('constraint')", "Constraint", tooltip="Add a constraint", id="goals.constraint"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._frontier = loom.frontier
        self._tree: dict[str, drawing.Node] = {}
        self._list = RowList(lambda id, width: drawing.row(self._tree[id], width, loom.settings.clock.now()))
        self._details = Details()
        self._editing = TaskEditing(self, loom, "goals.undo")

    def compose_body(self) -> ComposeResult:
        yield from (self._list, self._details)

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    @property
    def _node(self) -> drawing.Node | None:
        return self._tree.get(self._list.current or "")

    async def _reload(self, at: str | None = None) -> None:
        tree = drawing.nodes(await self._frontier.tree())
        if tree != self._tree or at or not tree:
            self._tree = tree
            empty = f"Press {key_for(self, 'goals.task')} to add a task, or {key_for(self, 'goals.goal')} for a goal."
            self._list.set_rows(list(tree), at=at, empty=Content.styled(empty, "dim"))
        await self._show(keep_place=True)

    async def _show(self, *, keep_place: bool = False) -> None:
        blocks = []
        if node := self._node:
            evidence, versions = (
                await self._frontier.evidence(node.item.id),
                await self._frontier.versions(node.item.id),
            )
            blocks = list(drawing.blocks(node, evidence, versions, self.loom.settings.clock.now()))
        if node is self._node and blocks != self._details.blocks:
            self._details.show(blocks, keep_place=keep_place)
        self.refresh_bindings()

    def on_row_list_moved(self) -> None:
        attempt(self, self._show(), only="details")

    def on_row_list_opened(self) -> None:
        self._details.focus()

    def on_details_followed(self, event: Details.Followed) -> None:
        self.post_message(ItemRequested(event.link))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        kinds: dict[str, type | tuple[type, ...]] = {"move": Task, "terms": Goal, "change": (Task, Goal)}
        wanted = kinds.get(action)
        return wanted is None or (self._node is not None and isinstance(self._node.item, wanted))

    def action_close(self) -> None:
        if self._details.has_focus:
            self._list.focus()
        else:
            super().action_close()

    def action_move(self, state: str) -> None:
        if self._node and isinstance(self._node.item, Task):
            attempt(self, self._move(self._node.item, TaskState(state)))

    def action_terms(self) -> None:
        if self._node and isinstance(self._node.item, Goal):
            attempt(self, self._terms(self._node.item))

    def action_change(self, how: str) -> None:
        if self._node and isinstance(self._node.item, Task | Goal):
            attempt(self, self._show_changed(getattr(self._editing, how)(self._node.item.claim)))

    def action_undo(self) -> None:
        attempt(self, self._show_changed(self._editing.undo()))

    async def _show_changed(self, change: Awaitable[Claim | None]) -> None:
        if claim := await change:
            await self._reload(claim.id)

    def action_add(self, what: str) -> None:
        attempt(self, self._add(what, self._node))

    async def _move(self, task: Task, state: TaskState) -> None:
        update, now = self._frontier.update, self.loom.settings.clock.now()
        if state is TaskState.WAITING:

            def check(typed: str) -> object:
                return "@" in typed or IdKind.CARD.owns(typed) or parse_time(typed, now)

            note = "A mail address, a date such as fri 9am, or a card such as k3. The task then wakes by itself."
            if typed := await self.app.push_screen_wait(Ask("Wait for", note, check=check)):
                if "@" in typed:
                    await update(task.id, state, reply_from=typed)
                elif IdKind.CARD.owns(typed):
                    await update(task.id, state, ruling_on=typed)
                else:
                    await update(task.id, state, until=parse_time(typed, now, default=time(9)))
        elif state is task.state:
            await update(task.id, TaskState.NEXT)
        elif state is not TaskState.BLOCKED:
            await update(task.id, state)
        elif reason := await self.app.push_screen_wait(Ask("What blocks it?")):
            await update(task.id, state, reason=reason)
        await self._reload()

    async def _terms(self, goal: Goal) -> None:
        note = "It may stay empty."
        question = Ask(
            "How will you know that it is reached?", f"Put ; between several. {note}", value="; ".join(goal.success)
        )
        if (success := await self.app.push_screen_wait(question)) is not None:
            stop = await self.app.push_screen_wait(Ask("When would you give it up?", note, value=goal.stop or ""))
            await self._frontier.set_terms(goal.id, success=success.split(";"), stop=stop)

    async def _add(self, what: str, node: drawing.Node | None) -> None:
        parent = node and (node.item if what == "task" else node.goal and self._tree[node.goal].item)
        note = f"{'After' if isinstance(parent, Task) else 'Under'}: {parent.text}" if parent and what != "goal" else ""
        if not (text := await self.app.push_screen_wait(Ask(f"New {what}", note))):
            return
        if what == "goal":
            goal = await self._frontier.add_goal(text)
            await self._reload(goal.id)
            await self._terms(goal)
        elif what == "task":
            under = [parent.id, parent.hypothesis] if isinstance(parent, Task) else [parent.id] if parent else []
            await self._reload((await self._frontier.add_task(text, under=filter(None, under))).id)
        else:
            above = node.goal if node else None
            id = await self._frontier.add_under(above, text, hypothesis=what == "hypothesis")
            await self._reload(id if what == "hypothesis" else above)
