"""The screen on which a mail is written. It ends in a card, which says exactly what will be sent."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from loomtui.domain import letters
from loomtui.domain.cards import Card
from loomtui.domain.errors import LoomError
from loomtui.domain.letters import Envelope
from loomtui.domain.records import Record
from loomtui.domain.text import inert
from loomtui.loom import Loom
from loomtui.tui.chat.text_area import OrderedTextArea
from loomtui.tui.mail.drawing import mail_blocks
from loomtui.tui.mail.fields import EnvelopeFields
from loomtui.tui.mail.free_times import offer_times
from loomtui.tui.widgets.details import Details
from loomtui.tui.widgets.dialogs import Confirm
from loomtui.tui.widgets.editor import edit_outside
from loomtui.tui.widgets.form import complete_or_move_on
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested, MailRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.work import attempt


async def compose_screen(loom: Loom, wanted: MailRequested) -> "ComposeScreen":
    if wanted.reply_to:
        mail = await loom.mail.get(wanted.reply_to)
        return ComposeScreen(loom, await loom.mail.reply_envelope(mail.id, sender_only=wanted.sender_only), mail)
    if wanted.forward:
        mail = await loom.mail.get(wanted.forward)
        return ComposeScreen(loom, Envelope(subject=letters.forward_subject(mail)), mail, forwards=True)
    return ComposeScreen(loom, Envelope(to=wanted.to, subject=wanted.subject))


class ComposeScreen(Page):
    DEFAULT_CSS = """
    ComposeScreen OrderedTextArea { height: 1fr; margin-top: 1; padding: 0; }
    ComposeScreen Details { height: 35%; border-top: solid $pane-border; }
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("ctrl+s", "finish", "Review and send", id="compose.finish", priority=True),
        Binding("tab", "advance", "Next field", id="compose.next", priority=True),
        Binding(
            "ctrl+f", "offer_times", "Offer times", tooltip="Put in your free times", id="compose.times", priority=True
        ),
        Binding("ctrl+r", "everyone", "Sender only, or all", id="compose.everyone", priority=True),
        Binding("ctrl+o", "outside", "Write it in $EDITOR", show=False, id="compose.editor", priority=True),
    ]

    def __init__(self, loom: Loom, envelope: Envelope, mail: Record | None = None, *, forwards: bool = False) -> None:
        """`mail` is the one that it answers or forwards."""
        super().__init__(loom)
        if mail is None:
            self.title = "New mail"
        else:
            self.title = "Forward" if forwards else f"Reply to {letters.answered_person(mail, envelope)}"
        self._mail = mail
        self._forwards = forwards
        self._fields = EnvelopeFields(loom, envelope)
        self._text = OrderedTextArea(compact=True, highlight_cursor_line=False)
        self._original = Details()
        self._untouched = self._fields.envelope
        self._finishing = False

    def compose_body(self) -> ComposeResult:
        yield from self._fields.values()
        yield self._text
        if self._mail:
            yield self._original

    def on_mount(self) -> None:
        self._text.cursor_blink = False
        if self._mail:
            self._original.show(list(mail_blocks(self._mail, self.loom.settings.clock.now())))
        empty = [field.box for field in (self._fields["to"], self._fields["subject"]) if not field.value]
        self.set_focus(empty[0] if empty else self._text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "everyone" or (self._mail is not None and not self._forwards)

    async def action_advance(self) -> None:
        await complete_or_move_on(self)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.focus_next()

    def action_everyone(self) -> None:
        assert self._mail
        cc, to = self._fields["cc"], self._fields["to"]
        several = bool(cc.value) or "," in to.value
        wanted = letters.reply_envelope(self._mail, self.loom.settings.config.me.owns, sender_only=several)
        to.box.value, cc.box.value = inert(", ".join(wanted.to)), inert(", ".join(wanted.cc))

    async def action_offer_times(self) -> None:
        await offer_times(self.loom, self._text)

    def action_outside(self) -> None:
        async def edit() -> None:
            self._text.text = edit_outside(self.app, self._text.text, ".txt")

        attempt(self, edit())

    def action_finish(self) -> None:
        async def finish() -> None:
            try:
                card = await self._card(self._fields.envelope, self._text.text)
            except LoomError:
                self._finishing = False
                raise
            self.app.post_message(ItemRequested(card.id))

        if not self._finishing:
            self._finishing = True
            attempt(self, finish())

    async def _card(self, envelope: Envelope, text: str) -> Card:
        if self._mail is None:
            return await self.loom.mail.write(envelope, text)
        if self._forwards:
            return await self.loom.mail.forward(self._mail.id, envelope, text)
        return await self.loom.mail.reply(self._mail.id, text, envelope, channel="app")

    def action_close(self) -> None:
        def discard(yes: bool | None) -> None:
            if yes:
                self.dismiss()

        if self._text.text.strip() or self._fields.envelope != self._untouched:
            note = (
                f"To keep it for later, go back and press {key_for(self, 'compose.finish')}. It then waits as a card."
            )
            self.app.push_screen(Confirm("Throw this mail away?", note), discard)
        else:
            self.dismiss()
