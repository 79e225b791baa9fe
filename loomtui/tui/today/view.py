"""The day at a glance. It follows the store, and every line can be opened or acted on."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from loomtui.domain.claims import Claim
from loomtui.domain.errors import LoomError
from loomtui.domain.goals import TaskState
from loomtui.domain.ids import IdKind
from loomtui.domain.owed import Debt
from loomtui.domain.text import count, one_line
from loomtui.domain.today import Today
from loomtui.loom import Loom
from loomtui.tui.calendar.changes import cancel_event, move_event
from loomtui.tui.goals.editing import TaskEditing
from loomtui.tui.today import rows
from loomtui.tui.today.rows import Row
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested, MailRequested
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt

_WORK = ("next", "i_owe", "tasks_due", "owed")  # the parts whose claims can be finished or re-dated
_MOST = 500  # lines of an unfolded part
_AROUND_THE_LIST = 3  # rows that the heading and the footing take
_BESIDE_A_ROW = 5  # columns that the cursor's sign and a scrollbar take


class _DayList(RowList):
    """The cursor steps over the gaps, and shows only while the list has the focus."""

    DEFAULT_CSS = "_DayList > .rows--cursor { text-style: none; }"
    SIGN_NEEDS_FOCUS = True

    def move_to(self, index: int) -> None:
        choosable = [place for place, key in enumerate(self.rows) if not key.startswith(rows.PASSED)]
        ahead = [place for place in choosable if place >= index] if index > self.cursor else []
        super().move_to(ahead[0] if ahead else max((place for place in choosable if place <= index), default=0))
        if choosable and self.cursor == choosable[-1]:
            self.scroll_end(animate=False, immediate=True)

    def on_resize(self) -> None:
        self._reveal()  # A footing that grows must not cover the cursor.

    def rewind(self) -> None:
        self.move_to(0)
        self.scroll_to(y=0, animate=False, force=True, immediate=True)


class TodayView(Vertical):
    DEFAULT_CSS = """
    TodayView { height: 1fr; padding: 0 1 0 0; }
    TodayView > #heading { height: 1; margin: 0 0 1 2; text-wrap: nowrap; text-overflow: ellipsis; }
    TodayView.-tight > #heading { margin: 0 0 0 2; }
    TodayView > #footing { height: auto; max-height: 9; margin-left: 2; }
    """
    BINDINGS = [
        Binding("x", "finish", "Done", tooltip="Mark it as done", id="today.done"),
        Binding("r", "reply", "Reply", tooltip="Reply to the mail that it came from", id="today.reply"),
        Binding("l", "change('redate')", "Date", tooltip="Give it another due date", id="today.date"),
        Binding("n", "new", "New task", id="today.new"),
        Binding("f", "forward", "Forward the mail that it came from", show=False, id="today.forward"),
        Binding("e", "edit", "Reword a task, or move an event", show=False, id="today.edit"),
        Binding("D,delete", "drop", "Drop it, or cancel an event", show=False, id="today.drop"),
        Binding("u", "undo", "Undo", show=False, id="today.undo"),
        Binding("i,escape", "leave('')", "Go to the composer", show=False, id="today.write"),
        Binding("slash", "leave('/')", "Type a command", show=False, id="today.command"),
    ]

    class Left(Message):
        def __init__(self, typed: str) -> None:
            super().__init__()
            self.typed = typed

    def __init__(self, loom: Loom) -> None:
        super().__init__()
        self._loom = loom
        self._since: datetime | None = None
        self._today: Today | None = None
        self._unfolded: set[str] = set()
        self._rows: dict[str, Row | str] = {}
        self._editing = TaskEditing(self, loom, "today.undo")
        self._undoable: list[tuple[str, Callable[[], Awaitable[object]]]] = []  # a claim, and what restores it
        self.list = _DayList(lambda key, width: rows.draw(self._rows.get(key, ""), width))
        self._heading, self._footing = Static(id="heading"), Static(id="footing")

    def compose(self) -> ComposeResult:
        yield from (self._heading, self.list, self._footing)

    async def reload(self) -> None:
        self._since = self._since or await self._loom.today.visit()
        self._today = await self._loom.today.build(self._since, most=_MOST)
        self._paint()

    def on_resize(self) -> None:
        self._paint()

    def _paint(self) -> None:
        if (today := self._today) is None or not self.list.is_attached:
            return
        date = f"{today.now:%A} {today.now.day} {today.now:%B}"
        heading = Content.assemble((date, "bold"), "  ", line(today.freshness, "$warning" if today.behind else "dim"))
        if heading != self._heading.content:
            self._heading.update(heading, layout=False)
        height = self.size.height - _AROUND_THE_LIST
        laid_out = rows.fitted(today, self.size.width - _BESIDE_A_ROW, height, self._unfolded)
        self.set_class(len(laid_out) > height > 0, "-tight")
        if list(laid_out.items()) != list(self._rows.items()) or not laid_out:
            self._rows = laid_out
            self.list.set_rows(list(laid_out), empty=self._advice(today))
            if self._row is None:
                self.list.move_to(self.list.cursor)
        self._show_footing()

    def _advice(self, today: Today) -> Content:
        if self._loom.settings.config.connectors:
            return Content.styled(f"  Nothing is due, owed or on the calendar.\n\n{self._steps(connect=False)}", "dim")
        return Content(
            f"  Your day will be here: events, what you owe, and what changed.\n\n{self._steps(connect=True)}"
        )

    def _steps(self, *, connect: bool) -> str:
        steps = {"/connect": "connects your mail and calendar"} if connect else {}
        steps |= {
            "/add PATH": "reads notes, mail or documents",
            "/task TEXT": "adds a task",
            "/": "lists every command",
        }
        return "\n".join(f"  {typed:<12}{does}" for typed, does in steps.items())

    def _show_footing(self) -> None:
        if self.list.has_focus and (row := self._row) and row.line:
            text = shown(row.in_full, "dim", 700)
        elif self._rows and self._today:
            waiting = count(len(self._today.cards), "card waits", "cards wait")
            keys = f"{key_for(self, 'chat.escape')} picks a line", f"{waiting} ({key_for(self, 'app.next_pane')})"
            text = Content.styled(" · ".join(keys), "dim")
        else:
            text = Content("")
        if text != self._footing.content:
            self._footing.update(text)

    def on_descendant_focus(self) -> None:
        self._show_footing()

    def on_descendant_blur(self) -> None:
        self._show_footing()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self._show_footing()
        self.refresh_bindings()

    @property
    def _row(self) -> Row | None:
        row = self._rows.get(self.list.current or "")
        return row if isinstance(row, Row) else None

    @property
    def _work(self) -> str | None:
        """The task, promise or request under the cursor."""
        return _work_of(self._row)

    @property
    def _event(self) -> str | None:
        row = self._row
        id = row.line.id if row and row.line and row.part in ("calendar", "changed") else None
        return id if id and IdKind.RECORD.owns(id) else None

    @property
    def _debt(self) -> Debt | None:
        return next((debt for debt in self._today.owed if self._work in debt.claims), None) if self._today else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "reply":
            return bool(self._debt and self._debt.address and self._debt.sources)
        return self._work is not None if action in ("finish", "change") else True

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        event.stop()
        if (row := self._row) and row.line and (id := row.line.card or row.line.id):
            self.post_message(ItemRequested(id))
        elif row:
            self._unfolded.add(row.part)
            self._paint()

    def action_leave(self, typed: str) -> None:
        self.post_message(self.Left(typed))

    def action_reply(self) -> None:
        if debt := self._debt:
            self.post_message(MailRequested(reply_to=debt.sources[-1].record))

    def action_forward(self) -> None:
        line = self._row.line if self._row else None
        if (debt := self._debt) and debt.address and debt.sources:
            self.post_message(MailRequested(forward=debt.sources[-1].record))
        elif line and (card := line.card or line.id) and IdKind.CARD.owns(card):
            self.post_message(MailRequested(forward=card))
        else:
            self.notify("This line has no mail to forward.")

    def action_edit(self) -> None:
        async def move(id: str) -> None:
            await move_event(self, self._loom, await self._loom.agenda.get(id))

        if self._event:
            attempt(self, move(self._event))
        elif self._work and not self._debt:  # What someone wrote is quoted, and not reworded.
            self.action_change("reword")
        else:
            self.notify("Only your own tasks and events can be edited here.")

    def action_finish(self) -> None:
        attempt(self, self._end(done=True))

    def action_drop(self) -> None:
        async def cancel(id: str) -> None:
            await cancel_event(self, self._loom, await self._loom.agenda.get(id))

        if self._event:
            attempt(self, cancel(self._event))
        elif self._work:
            attempt(self, self._end(done=False))
        else:
            self.notify("Only tasks, promises, requests and events can be dropped here.")

    def action_change(self, how: str) -> None:
        async def change(id: str) -> None:
            if await getattr(self._editing, how)(await self._loom.memory.claims.get(id)):
                self._undoable.append((id, self._editing.undo))

        if self._work:
            attempt(self, change(self._debt.claims[-1] if self._debt else self._work))

    def action_new(self) -> None:
        async def add() -> None:
            note = "A date in it, such as “by Friday”, becomes its due date."
            if text := await self.app.push_screen_wait(Ask("New task", note)):
                task = await self._loom.frontier.add_task(text)
                self._undoable.append((task.id, partial(self._loom.frontier.delete, task.id)))
                self._editing.said("Added", task.claim)

        attempt(self, add())

    async def action_undo(self) -> None:
        """Keys wait until the cursor is back on the line, so that the next one cannot hit its neighbour."""
        if not self._undoable:
            self.notify("There is nothing to undo here.", severity="error")
            return
        id, undo = self._undoable.pop()
        try:
            await undo()
            await self.reload()
        except LoomError as error:
            self.notify(str(error), severity="error", timeout=10)
            return
        same = next((debt.claims for debt in self._today.owed if id in debt.claims), [id]) if self._today else []
        for place, row in enumerate(self._rows.values()):
            if _work_of(row) in same:
                self.list.move_to(place)
                break

    async def _end(self, *, done: bool) -> None:
        loom, id, debt = self._loom, self._work, self._debt
        if id is None:
            return
        claim: Claim = await loom.memory.claims.get(id)
        if debt:
            before = await (loom.memory.owed.finish if done else loom.memory.owed.drop)(id)
            self._undoable.append((id, partial(loom.memory.claims.restore, before)))
        else:
            await (loom.frontier.update(id, TaskState.DONE) if done else loom.frontier.delete(id))
            self._undoable.append((id, self._editing.undo))
        verb = "Done" if done else "Dropped"
        self.notify(f"{verb}: “{one_line(claim.text, 60)}”. {key_for(self, 'today.undo')} undoes it.")


def _work_of(row: Row | str | None) -> str | None:
    id = row.line.claim or row.line.id if isinstance(row, Row) and row.line and row.part in _WORK else None
    return id if id and IdKind.CLAIM.owns(id) else None
