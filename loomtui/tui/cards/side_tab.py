"""A tab of the cards pane that lists something other than cards, and has keys of its own."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from loomtui.loom import Loom
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import shown
from loomtui.tui.widgets.work import attempt

T = TypeVar("T")


class SideTab(Vertical, Generic[T]):
    DEFAULT_CSS = """
    SideTab { display: none; }
    SideTab > RowList { height: auto; max-height: 55%; margin-bottom: 1; }
    SideTab.-nothing > RowList { height: 1fr; }
    SideTab > Static { height: auto; max-height: 3; display: none; }
    """
    EMPTY = ""

    def __init__(self, loom: Loom) -> None:
        super().__init__()
        self.loom = loom
        self.items: Mapping[str, T] = {}
        self.list = RowList(lambda key, width: self.row(self.items[key], width) if key in self.items else Content(""))
        self._details = Details()
        self._details.can_focus = False
        self._said = Static()

    async def load(self) -> Mapping[str, T]:
        raise NotImplementedError

    def row(self, item: T, width: int) -> Content:
        raise NotImplementedError

    def blocks(self, item: T) -> Sequence[Block]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.list, self._details, self._said)

    @property
    def item(self) -> T | None:
        return self.items.get(self.list.current or "")

    async def reload(self) -> None:
        items = await self.load()
        if list(items.items()) != list(self.items.items()) or not items:
            self.items = items
            self.set_class(not items, "-nothing")
            self.list.set_rows(list(items), empty=Content.styled(self.EMPTY, "dim"))
            self._show()

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        event.stop()
        self._show()

    def change(self, work: Awaitable[object], done: str) -> None:
        """Carries out a key's work, and says what came of it."""

        async def carry_out() -> None:
            await work
            self.say(done)
            await self.reload()

        attempt(self, carry_out())

    def say(self, text: str) -> None:
        self._said.update(shown(text, "dim", 600))
        self._said.display = bool(text)

    def _show(self) -> None:
        self._details.show(self.blocks(self.item) if self.item else [])
        if self.is_attached:
            self.refresh_bindings()
