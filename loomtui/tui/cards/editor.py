"""Edits a draft in place."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message

from loomtui.domain.errors import LoomError
from loomtui.tui.chat.text_area import OrderedTextArea
from loomtui.tui.widgets.editor import edit_outside


class DraftEditor(OrderedTextArea):
    DEFAULT_CSS = "DraftEditor { height: 1fr; display: none; }"
    BINDINGS = [
        Binding("ctrl+s", "finish(True)", "Save", id="draft.save"),
        Binding("ctrl+o", "outside", "$EDITOR", id="draft.editor"),
        Binding("escape", "finish(False)", "Put aside", tooltip="Leave the draft unsaved for now", id="draft.leave"),
    ]

    @dataclass
    class Finished(Message):
        text: str
        save: bool

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.border_title = "Your draft"

    def action_finish(self, save: bool) -> None:
        self.post_message(self.Finished(self.text, save))

    def action_outside(self) -> None:
        try:
            self.text = edit_outside(self.app, self.text, ".txt")
        except LoomError as error:
            self.notify(str(error), severity="error")
        else:
            self.action_finish(save=True)
