"""Where the user types."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message

from loomtui.domain.text import inert
from loomtui.tui.chat.lines import Completion
from loomtui.tui.chat.text_area import OrderedTextArea
from loomtui.tui.widgets.editor import edit_outside
from loomtui.tui.widgets.work import attempt


class Composer(OrderedTextArea):
    DEFAULT_CSS = """
    Composer, Composer:focus {
        height: auto; max-height: 10; padding: 0 1; background: transparent; border: round $pane-border;
        border-title-color: $warning;
        & .text-area--cursor-line { background: transparent; }
    }
    Composer:focus { border: round $primary; }
    """
    BINDINGS = [
        Binding("enter", "submit", "Send", id="chat.send"),
        Binding("tab", "complete", "Complete", tooltip="Complete a command", id="chat.complete"),
        Binding("ctrl+j,shift+enter", "new_line", "New line", show=False, id="chat.new_line"),
        Binding("ctrl+o", "editor", "Write in $EDITOR", show=False, id="chat.editor"),
    ]

    @dataclass
    class Submitted(Message):
        text: str

    @dataclass
    class LongPaste(Message):
        text: str

    class Left(Message):
        """Up was pressed with nothing typed."""

    class Stepped(Message):
        """Another completion is chosen."""

    def __init__(self, suggest: Callable[[str], list[Completion]]) -> None:
        super().__init__(placeholder="Ask, say what to do, or type / for commands", highlight_cursor_line=False)
        self.cursor_blink = False  # An idle app sends nothing to the terminal.
        self.completion = 0  # the chosen one
        self._suggest = suggest
        self._suggested: tuple[str, list[Completion]] = "", []

    @property
    def completions(self) -> list[Completion]:
        if self._suggested[0] != self.text:
            self._suggested, self.completion = (self.text, self._suggest(self.text)), 0
        return self._suggested[1]

    def put(self, text: str) -> None:
        self.replace(inert(text), (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    def take_long_paste(self, text: str) -> bool:
        self.post_message(self.LongPaste(text))
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "complete" or bool(self.completions)

    def action_submit(self) -> None:
        text = self.text
        if self.completions and " " not in text and self.completions[self.completion].text.strip() != text:
            self.action_complete()
        elif text.strip():
            self.put("")
            self.post_message(self.Submitted(text))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_complete(self) -> None:
        self.put(self.completions[self.completion].text)

    def action_cursor_up(self, select: bool = False) -> None:
        if self.completions:
            self._step(-1)
        elif not self.text:
            self.post_message(self.Left())
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if self.completions:
            self._step(1)
        else:
            super().action_cursor_down(select)

    def _step(self, step: int) -> None:
        self.completion = (self.completion + step) % len(self.completions)
        self.post_message(self.Stepped())

    def action_editor(self) -> None:
        async def edit() -> None:
            self.put(edit_outside(self.app, self.text))

        attempt(self, edit())
