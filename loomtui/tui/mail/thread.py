"""A whole thread: its mails in a list, and the chosen one below."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.agenda import start_words
from loomtui.domain.records import Record
from loomtui.loom import Loom
from loomtui.tui.mail.drawing import mail_blocks
from loomtui.tui.widgets.details import Details
from loomtui.tui.widgets.messages import MailRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line


async def thread_screen(loom: Loom, id: str) -> "ThreadScreen":
    return ThreadScreen(loom, await loom.mail.thread(id), await loom.mail.get(id))


class ThreadScreen(Page):
    DEFAULT_CSS = "ThreadScreen RowList { height: auto; max-height: 35%; margin-bottom: 1; }"
    BINDINGS = [
        Binding("r", "reply(False)", "Reply to all", id="thread.reply"),
        Binding("o", "reply(True)", "To the sender only", id="thread.sender_only"),
        Binding("f", "forward", "Forward", id="thread.forward"),
        Binding("space,J", "scroll_mail(1)", "Scroll", tooltip="Scroll the mail down", id="thread.scroll_down"),
        Binding("K", "scroll_mail(-1)", "Scroll the mail up", show=False, id="thread.scroll_up"),
    ]

    def __init__(self, loom: Loom, mails: list[Record], chosen: Record) -> None:
        super().__init__(loom)
        self.title = chosen.title or "(no subject)"
        self._mails = {mail.id: mail for mail in mails}
        self._first = chosen
        self._rows = RowList(self._draw, opens=False)
        self._text = Details()

    def compose_body(self) -> ComposeResult:
        yield from (self._rows, self._text)

    def on_mount(self) -> None:
        self._rows.set_rows(list(self._mails), at=self._first.id)

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        if event.key:
            self._text.show(list(mail_blocks(self._mails[event.key], self.loom.settings.clock.now())))

    def _draw(self, id: str, width: int) -> Content:
        mail = self._mails[id]
        when = start_words(mail.time, self.loom.settings.clock.now()) if mail.time else ""
        return Content.assemble(line(when, "dim", 17), line(mail.author or "", "$secondary", 16), " ", line(mail.text))

    @property
    def _answered(self) -> str:
        """A mail that is known only as a quotation has no address to answer."""
        mail = self._mails.get(self._rows.current or "")
        return mail.id if mail and mail.mail else self._first.id

    def action_reply(self, sender_only: bool) -> None:
        self.post_message(MailRequested(reply_to=self._answered, sender_only=sender_only))

    def action_forward(self) -> None:
        self.post_message(MailRequested(forward=self._answered))

    def action_scroll_mail(self, step: int) -> None:
        self._text.scroll_relative(y=step * max(1, self._text.size.height - 2), animate=False, immediate=True)
