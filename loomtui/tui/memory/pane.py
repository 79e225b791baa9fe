"""The memory pane: a list for each layer, and the page of whatever is opened from it."""

from collections.abc import Awaitable
from datetime import time

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, Static

from loomtui.domain.claims import Claim
from loomtui.domain.errors import BadInput
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Layer, Record
from loomtui.domain.times import day, parse_time
from loomtui.loom import Loom
from loomtui.tui.memory import lines
from loomtui.tui.memory.changes import ClaimChanges, forget
from loomtui.tui.memory.listing import Listing
from loomtui.tui.memory.reader import Reader
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemClosed, ThreadRequested
from loomtui.tui.widgets.pane import Pane
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.tabs import tab_strip
from loomtui.tui.widgets.work import attempt, follow

_TABS = {Layer.RAW: "raw", Layer.SUMMARIES: "summaries", Layer.INTERPRETATION: "state", Layer.KNOWLEDGE: "knowledge"}
_EMPTY = {
    Layer.RAW: "No messages yet. Press {add} to add mail, calendars or chat exports.",
    Layer.SUMMARIES: "No digests yet. They are written once a day's conversation is over.",
    Layer.INTERPRETATION: "Nothing is held yet. Press {new} to state a goal or a decision, or {add} to add files.",
    Layer.KNOWLEDGE: "No documents yet. Press {add} to add notes, PDF or Word files.",
}
_ON_ITEMS = {"pin", "forget", "copy"}
_ON_CLAIMS = {"change", "history"}


class MemoryPane(Pane):
    TITLE = "Memory"
    DEFAULT_CSS = """
    MemoryPane #layers { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    MemoryPane Input, MemoryPane Reader { display: none; }
    """
    BINDINGS = [
        Binding("escape", "back", "Back", id="memory.back"),
        Binding("o", "thread", "Thread", tooltip="Open its thread, to reply or forward", id="memory.thread"),
        Binding("slash", "search", "Search", id="memory.search"),
        Binding("right_square_bracket", "layer(1)", "Layer", tooltip="Next layer", id="memory.next_layer"),
        Binding("left_square_bracket", "layer(-1)", "Previous layer", show=False, id="memory.previous_layer"),
        Binding("h", "history", "History", id="memory.history"),
        Binding(
            "e", "change('correct')", "Edit", tooltip="Edit the claim; its old wording is kept", id="memory.correct"
        ),
        Binding("r", "change('revoke')", "Revoke", id="memory.revoke"),
        Binding("d", "change('dispute')", "Dispute", id="memory.dispute"),
        Binding("p", "pin", "Pin", tooltip="Pin, or unpin", id="memory.pin"),
        Binding("x", "forget", "Forget", tooltip="Forget for good", id="memory.forget"),
        Binding("n", "new", "New", tooltip="State a new claim", id="memory.new"),
        Binding("t", "travel", "Time travel", tooltip="Show the state on a date", id="memory.travel"),
        Binding("a", "change('affirm')", "Accept: it holds", show=False, id="memory.affirm"),
        Binding("D", "change('finish')", "Mark as done", show=False, id="memory.done"),
        Binding("b", "change('rebase')", "Change the basis", show=False, id="memory.basis"),
        Binding("w", "change('assign')", "Say whom it is about", show=False, id="memory.assign"),
        Binding("u", "undo", "Undo", show=False, id="memory.undo"),
        Binding("v", "every_status", "Show or hide past and proposed claims", show=False, id="memory.all"),
        Binding("y", "copy", "Copy the text", show=False, id="memory.copy"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._listing = Listing(loom)
        self._changes = ClaimChanges(self, loom)
        self._tabs = Static(id="layers")
        self._search = Input(placeholder="words, kind:decision author:ana source:notes since:mon", compact=True)
        self._rows = RowList(self._draw)
        self._reader = Reader(loom)
        self._fetching = False

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._search, self._rows, self._reader)

    def on_mount(self) -> None:
        self._draw_tabs()
        self.call_after_refresh(follow, self, self.loom, self._reload)

    def enter(self) -> None:
        self.screen.set_focus(self._reader if self._reader.is_open else self._rows)

    def show_item(self, id: str) -> None:
        attempt(self, self._open(id, fresh=True), only="open")

    # The list

    async def _reload(self, at: str | None = None, *, force: bool = False) -> None:
        # A list that nobody is reading stays at its top, where new items arrive.
        at_rest = not (at or self._rows.cursor or self.has_focus_within or self._reader.is_open)
        if await self._listing.load(None if at_rest else at or self._rows.current) or force or not self._listing.ids:
            if at_rest and not self.has_focus_within:
                at = next(iter(self._listing.ids), None)
            self._rows.set_rows(self._listing.ids, at=at, empty=self._advice())
            self._draw_tabs()
            self.refresh_bindings()
        if self._reader.is_open:
            await self._reader.reload()
            self._arrange()

    def _relist(self) -> None:
        async def from_the_top() -> None:
            try:
                await self._listing.load(None)
            except BadInput:
                return  # a date that is only half typed
            self._rows.set_rows(self._listing.ids, at=next(iter(self._listing.ids), None), empty=self._advice())
            self._draw_tabs()
            self.refresh_bindings()

        self._reader.close()
        self._arrange()
        attempt(self, from_the_top(), only="list")

    def _advice(self) -> Content:
        if self._listing.query or self._listing.as_of:
            return Content.styled(f"Nothing here. {key_for(self, 'memory.back')} goes back to everything.", "dim")
        keys = {"add": key_for(self, "app.add"), "new": key_for(self, "memory.new")}
        return Content.styled(_EMPTY[self._listing.layer].format(**keys), "dim")

    def _draw_tabs(self) -> None:
        listing = self._listing
        tabs = tab_strip({name: name for name in _TABS.values()}, _TABS[listing.layer])
        notes = [(f"  {len(listing.ids):,}", "dim")] if listing.ids else []
        if listing.layer is Layer.INTERPRETATION:
            notes += [(" of every status", "dim")] if listing.every_status else []
            if listing.as_of:
                notes += [
                    ("  ", ""),
                    (f" as of {day(listing.as_of, self.loom.settings.clock.now())} ", "reverse $warning"),
                ]
        if (content := Content.assemble(tabs, *notes)) != self._tabs.content:
            self._tabs.update(content, layout=False)

    def _draw(self, id: str, width: int) -> Content:
        if item := self._listing.items.get(id):
            return lines.row(item, width, self.loom.settings.clock.now())
        self._fetch(self._rows.scroll_offset.y)
        return Content.styled("…", "dim")

    def on_row_list_moved(self) -> None:
        if self._listing.lacks(self._rows.cursor):
            self._fetch(self._rows.cursor)

    def _fetch(self, index: int) -> None:
        async def fetch() -> None:
            try:
                await self._listing.fetch_around(index)
            finally:
                self._fetching = False
            self._rows.refresh()

        if not self._fetching:
            self._fetching = True
            attempt(self, fetch())

    def action_layer(self, step: int) -> None:
        layers = list(_TABS)
        self._listing.layer = layers[(layers.index(self._listing.layer) + step) % len(layers)]
        self._relist()

    def action_every_status(self) -> None:
        self._listing.layer, self._listing.every_status = Layer.INTERPRETATION, not self._listing.every_status
        self._relist()

    def action_travel(self) -> None:
        async def travel() -> None:
            now = self.loom.settings.clock.now()
            note = "Such as 3 Feb, last week or 2026-01-31. Leave it empty for today."
            dialog = Ask("Show the state on", note, check=lambda typed: typed and parse_time(typed, now))
            if (typed := await self.app.push_screen_wait(dialog)) is not None:
                self._listing.layer = Layer.INTERPRETATION
                self._listing.as_of = parse_time(typed, now, default=time.max, past=True) if typed else None
                self._relist()

        attempt(self, travel())

    # Searching

    def action_search(self) -> None:
        self._reader.close()
        self._arrange()
        self._search.display = True
        self.screen.set_focus(self._search)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._listing.query, self._listing.by_meaning = event.value, False
        self._relist()

    def on_input_submitted(self) -> None:
        self._listing.by_meaning = True
        self.screen.set_focus(self._rows)
        self._relist()

    def on_key(self, event: events.Key) -> None:
        if event.key == "down" and self._search.has_focus:
            event.stop()
            self.screen.set_focus(self._rows)

    # Pages

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.show_item(event.key)

    async def _open(self, id: str, *, fresh: bool = False, history: bool = False) -> None:
        await self._reader.open(id, fresh=fresh, history=history)
        self._arrange()

    def on_details_followed(self, event: Reader.Followed) -> None:
        attempt(self, self._open(event.link), only="open")

    def action_history(self) -> None:
        if item := self._item:
            attempt(self, self._open(item.id, history=True), only="open")

    def _arrange(self) -> None:
        inside, reading = self.has_focus_within, self._reader.is_open
        if reading != self._reader.display:
            self._reader.display, self._rows.display, self._tabs.display = reading, not reading, not reading
            if inside:
                self.enter()
        self._search.display = not reading and bool(self._search.value or self._search.has_focus)

    def action_back(self) -> None:
        if self._reader.is_open:
            attempt(self, self._go_back(), only="open")
        else:
            self._listing.as_of, self._listing.query, self._search.value = None, "", ""
            self.enter()
            self._search.display = False
            self._relist()

    async def _go_back(self) -> None:
        await self._reader.back()
        self._arrange()
        if not self._reader.is_open:
            self.post_message(ItemClosed())

    # Changes

    @property
    def _item(self) -> Claim | Record | None:
        return self._reader.item if self._reader.is_open else self._listing.items.get(self._rows.current or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "back":
            return bool(self._reader.is_open or self._search.display or self._listing.as_of)
        if action == "thread":
            return isinstance(self._item, Record) and self._item.mail is not None
        if action in _ON_CLAIMS:
            return isinstance(self._item, Claim)
        return action not in _ON_ITEMS or self._item is not None

    def action_change(self, how: str) -> None:
        if isinstance(claim := self._item, Claim):
            attempt(self, self._show_result(getattr(self._changes, how)(claim)))

    def action_thread(self) -> None:
        if item := self._item:
            self.post_message(ThreadRequested(item.id))

    def action_new(self) -> None:
        attempt(self, self._show_result(self._changes.new()))

    def action_undo(self) -> None:
        attempt(self, self._changes.undo())

    async def _show_result(self, change: Awaitable[str | None]) -> None:
        if (id := await change) and self._reader.is_open:
            await self._open(id)
        elif id and IdKind.CLAIM.owns(id):
            self._listing.layer = Layer.INTERPRETATION
            await self._reload(at=id, force=True)

    def action_pin(self) -> None:
        async def toggle(id: str) -> None:
            retention = self.loom.memory.retention
            pinned = not (await retention.explain(id)).pinned
            await retention.pin(id, pinned)
            self.notify("Pinned: it will not fade." if pinned else "Unpinned.")

        if item := self._item:
            attempt(self, toggle(item.id))

    def action_forget(self) -> None:
        if item := self._item:
            attempt(self, forget(self, self.loom, item.id, item.text))

    def action_copy(self) -> None:
        if item := self._item:
            self.app.copy_to_clipboard(item.text)
            self.notify("Copied to the terminal's clipboard.")
