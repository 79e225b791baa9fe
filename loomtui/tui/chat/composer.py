"""Where the user types."""

from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from loomtui.domain.text import inert


class Composer(TextArea):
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

    class Left(Message):
        """Up was pressed with nothing typed."""

    def __init__(self) -> None:
        super().__init__(placeholder="Ask, or type / for commands", highlight_cursor_line=False)
        self.cursor_blink = False  # An idle app sends nothing to the terminal.
        self.completions: list[str] = []
        self.completion = 0

    class Stepped(Message):
        """Another completion is chosen."""

    def put(self, text: str) -> None:
        self.completions = []
        self.replace(inert(text), (0, 0), self.document.end)
        self.move_cursor(self.document.end)

    async def _on_key(self, event: events.Key) -> None:
        """Enter is taken here, in order with the letters around it. A binding would overtake them, or lag behind."""
        active = self.screen.active_bindings.get(event.key) if event.key in ("enter", "ctrl+j") else None
        if active and active.node is self:
            event.prevent_default().stop()
            await self.run_action(active.binding.action)

    async def _on_paste(self, event: events.Paste) -> None:
        event.text = inert(event.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "complete" or bool(self.completions)

    def action_submit(self) -> None:
        text = self.text
        if self.completions and " " not in text and self.completions[self.completion].strip() != text:
            self.action_complete()
        elif text.strip():
            self.put("")
            self.post_message(self.Submitted(text))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_complete(self) -> None:
        self.put(self.completions[self.completion])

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
        from loomtui.tui.widgets.editor import edit_outside
        from loomtui.tui.widgets.work import attempt

        async def edit() -> None:
            self.put(edit_outside(self.app, self.text))

        attempt(self, edit())
