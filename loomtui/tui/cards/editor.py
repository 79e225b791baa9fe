"""Edits a draft in place."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message
from textual.widgets.text_area import Selection

from loomtui.domain.cards import Card
from loomtui.domain.errors import LoomError
from loomtui.domain.text import inert
from loomtui.loom import Loom
from loomtui.tui.chat.text_area import OrderedTextArea
from loomtui.tui.mail.free_times import offer_times
from loomtui.tui.widgets.editor import edit_outside
from loomtui.tui.widgets.text import line


class DraftEditor(OrderedTextArea):
    DEFAULT_CSS = "DraftEditor { height: 1fr; display: none; }"
    BINDINGS = [
        Binding("ctrl+s", "finish(True)", "Save", id="draft.save"),
        Binding("ctrl+t", "envelope", "To, Cc, files", tooltip="Edit To, Cc, subject and files", id="draft.envelope"),
        Binding("ctrl+f", "offer_times", "Offer times", tooltip="Put in your free times", id="draft.times"),
        Binding("ctrl+o", "outside", "$EDITOR", id="draft.editor"),
        Binding("escape", "finish(False)", "Put aside", tooltip="Leave the draft unsaved for now", id="draft.leave"),
    ]

    @dataclass
    class Finished(Message):
        text: str
        save: bool

    class EnvelopeRequested(Message):
        pass

    def __init__(self, loom: Loom) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self._loom = loom
        self._is_mail = False

    def begin(self, card: Card, text: str) -> None:
        """In a stock draft the sentence between greeting and closing is selected, so that typing replaces it."""
        self.text = inert(text)
        self.show_recipients(card)
        lines = self.text.split("\n")
        if len(lines) > 2 and text == card.draft and self._loom.mail.is_stock(card):
            self.selection = Selection((2, 0), (2, len(lines[2])))
        else:
            self.move_cursor((2, 0) if len(lines) > 3 else self.document.end)

    def show_recipients(self, card: Card) -> None:
        self._is_mail = card.envelope is not None
        self.border_title = line(card.envelope.recipients if card.envelope else "Your draft")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._is_mail or action not in ("envelope", "offer_times")

    def action_envelope(self) -> None:
        self.post_message(self.EnvelopeRequested())

    async def action_offer_times(self) -> None:
        await offer_times(self._loom, self)

    def action_finish(self, save: bool) -> None:
        self.post_message(self.Finished(self.text, save))

    def action_outside(self) -> None:
        try:
            self.text = edit_outside(self.app, self.text, ".txt")
        except LoomError as error:
            self.notify(str(error), severity="error")
        else:
            self.action_finish(save=True)
