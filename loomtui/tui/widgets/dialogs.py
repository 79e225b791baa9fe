"""Small questions. From a worker: `answer = await app.push_screen_wait(Ask(...))`. Esc answers None."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input, Static

from loomtui.domain.errors import LoomError
from loomtui.domain.text import inert
from loomtui.tui.widgets.hints import Hints
from loomtui.tui.widgets.remapping import RemappingScreen
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown

T = TypeVar("T")


class Dialog(ModalScreen[T | None], RemappingScreen[T | None]):
    """A titled box over the screen. Write `compose_body`."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > #box {
        width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $background; border: round $primary; border-title-style: bold reverse;
    }
    Dialog #note { height: auto; max-height: 14; margin-bottom: 1; }
    Dialog #problem { color: $error; display: none; }
    Dialog Hints { padding: 0; margin-top: 1; }
    Dialog RowList { height: auto; max-height: 14; }
    """
    BINDINGS = [Binding("escape", "dismiss", "Cancel", id="dialog.cancel")]

    def __init__(self, title: str, note: str | Content = "") -> None:
        super().__init__()
        self.title = title
        self._note = shown(note) if isinstance(note, str) else note

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = line(self.title or "")
            if self._note:
                yield VerticalScroll(Static(self._note), id="note", can_focus=False)
            yield from self.compose_body()
            yield Static(id="problem")
            yield Hints()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def complain(self, problem: str) -> None:
        label = self.query_one("#problem", Static)
        label.update(shown(problem))
        label.display = True


class Ask(Dialog[str]):
    """One line of text. If `check` raises a `LoomError`, the dialog stays open and shows it."""

    BINDINGS = [
        Binding("enter", "answer", "OK", id="dialog.ok", priority=True),
        Binding("tab", "complete", "Complete", id="dialog.complete", priority=True),
    ]

    def __init__(
        self,
        title: str,
        note: str | Content = "",
        *,
        value: str = "",
        placeholder: str = "",
        check: Callable[[str], object] | None = None,
        suggester: Suggester | None = None,
        password: bool = False,
    ) -> None:
        super().__init__(title, note)
        self._check = check
        self._input = Input(
            inert(value), placeholder, password=password, suggester=suggester, select_on_focus=False, compact=True
        )

    def compose_body(self) -> ComposeResult:
        yield self._input

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "complete" or self._input.suggester is not None

    def on_input_changed(self) -> None:
        self.call_after_refresh(self._show_the_end)

    def _show_the_end(self) -> None:
        """After a paste, Textual scrolls before the line has grown, which leaves the cursor out of sight."""
        if self._input.cursor_at_end:
            self._input.scroll_to(x=self._input.max_scroll_x, animate=False, force=True)

    async def action_complete(self) -> None:
        if self._input.suggester and (whole := await self._input.suggester.get_suggestion(self._input.value)):
            self._input.value = inert(whole)
            self._input.action_end()

    def action_answer(self) -> None:
        typed = self._input.value.strip()
        try:
            if self._check:
                self._check(typed)
        except LoomError as error:
            self.complain(str(error))
        else:
            self.dismiss(typed)


class Confirm(Dialog[bool]):
    """Enter does not confirm, so that a key meant for the screen below cannot."""

    BINDINGS = [
        Binding("y", "dismiss(True)", "Yes", id="dialog.yes"),
        Binding("n", "dismiss(False)", "No", id="dialog.no"),
    ]


class Choose(Dialog[str]):
    """Pick one of `choices`, which maps each answer to its label. The first nine also have a digit."""

    BINDINGS = [Binding(str(digit), f"pick({digit - 1})", show=False) for digit in range(1, 10)]

    def __init__(
        self, title: str, choices: Mapping[str, str | Content], note: str | Content = "", current: str | None = None
    ) -> None:
        super().__init__(title, note)
        self._choices = choices
        self._answers = list(choices)
        self._current = current

    def compose_body(self) -> ComposeResult:
        yield RowList(self._draw, verb="Choose")

    def on_mount(self) -> None:
        self.query_one(RowList).set_rows(self._answers, at=self._current)

    def _draw(self, answer: str, width: int) -> Content:
        number, label = self._answers.index(answer) + 1, self._choices[answer]
        digit = f"{number}  " if number < 10 else "   "
        return Content.assemble((digit, "dim"), line(label) if isinstance(label, str) else label)

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        event.stop()
        self.dismiss(event.key)

    def action_pick(self, index: int) -> None:
        if index < len(self._answers):
            self.dismiss(self._answers[index])
