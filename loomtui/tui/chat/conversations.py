"""The list of conversations, searched as the user types."""

import asyncio

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input

from loomtui.domain.conversations import Conversation
from loomtui.domain.text import count
from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.tui.widgets.dialogs import Confirm, Dialog
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt


class ConversationList(Dialog[str]):
    DEFAULT_CSS = "ConversationList Input { margin-bottom: 1; }"
    BINDINGS = [
        Binding("enter", "open", "Open", priority=True, id="conversations.open"),
        Binding("down", "move(1)", "Next conversation", show=False, id="conversations.down"),
        Binding("up", "move(-1)", "Previous conversation", show=False, id="conversations.up"),
        Binding("ctrl+d", "delete", "Delete", priority=True, id="conversations.delete"),
    ]

    def __init__(self, loom: Loom, words: str = "") -> None:
        super().__init__("Conversations")
        self._loom = loom
        self._search = Input(words, "Search titles and messages", compact=True, select_on_focus=False)
        self._rows = RowList(self._draw)
        self._found: dict[str, Conversation] = {}

    def compose_body(self) -> ComposeResult:
        yield from (self._search, self._rows)

    def on_mount(self) -> None:
        attempt(self, self._find(), only="find")

    def on_input_changed(self) -> None:
        attempt(self, self._find(0.05), only="find")

    async def _find(self, after: float = 0) -> None:
        await asyncio.sleep(after)
        self._found = {one.id: one for one in await self._loom.chat.list(self._search.value)}
        self._rows.set_rows(list(self._found), empty=Content.styled("No conversation matches.", "dim"))
        self._rows.virtual_size = self._rows.virtual_size.with_height(max(1, len(self._found)))

    def _draw(self, id: str, width: int) -> Content:
        one = self._found[id]
        facts = f" {count(one.length // 2, 'turn'):>10}  {moment(one.updated, self._loom.settings.clock.now()):>12}"
        return Content.assemble(line(one.title, width=width - len(facts)), (facts, "dim"))

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.dismiss(event.key)

    def action_move(self, step: int) -> None:
        self._rows.action_move(step)

    def action_open(self) -> None:
        attempt(self, self._open(), only="find")

    async def _open(self) -> None:
        await self._find()  # Enter may come before the search for the last letter.
        if self._rows.current:
            self.dismiss(self._rows.current)

    def action_delete(self) -> None:
        if self._rows.current:
            attempt(self, self._delete(self._found[self._rows.current]))

    async def _delete(self, conversation: Conversation) -> None:
        note = f"“{conversation.title}” goes for good. Its turns stay in memory until you forget them."
        if await self.app.push_screen_wait(Confirm("Delete this conversation?", note)):
            await self._loom.chat.delete(conversation.id)
            await self._find()
