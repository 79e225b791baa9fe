"""The three panes: side by side where they fit, otherwise one at a time under tabs."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.reactive import Reactive
from textual.screen import Screen
from textual.style import Style
from textual.widget import Widget

from loomtui.domain.ids import IdKind
from loomtui.domain.progress import Progress
from loomtui.loom import Loom
from loomtui.tui.chat.pane import ChatPane
from loomtui.tui.internals import SparingScreen
from loomtui.tui.places import PLACES
from loomtui.tui.status import StatusLine, WorkLine
from loomtui.tui.widgets.hints import Hints
from loomtui.tui.widgets.messages import MailRequested
from loomtui.tui.widgets.pane import Pane
from loomtui.tui.widgets.remapping import RemappingScreen
from loomtui.tui.widgets.work import attempt, progress_of

WIDE = 120
_ADDING = "adding"
_PAINT_SECONDS = 0.25


class _Frame(Pane):
    """All that a pane shows until it has read the store. The first paint does not wait for its code to load."""

    def __init__(self, loom: Loom, title: str) -> None:
        self.TITLE = title
        super().__init__(loom)


class MainScreen(SparingScreen[None], RemappingScreen[None]):
    DEFAULT_CSS = """
    MainScreen #panes { height: 1fr; }
    MainScreen #panes > * { width: 1fr; }
    MainScreen #side > Pane { height: 1fr; }
    MainScreen.-single #panes Pane { border-title-style: none; border-title-color: $foreground; }
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("tab", "cycle(1)", "Next pane", id="app.next_pane"),
        Binding("shift+tab", "cycle(-1)", "Previous pane", show=False, id="app.previous_pane"),
        Binding(
            "ctrl+y", "today", "Today", tooltip="Today, or back to the conversation", priority=True, id="app.today"
        ),
        Binding("1", "pane('chat')", "Go to the chat", show=False, id="app.chat"),
        Binding("2", "pane('cards')", "Go to the cards", show=False, id="app.cards"),
        Binding("3", "pane('memory')", "Go to memory", show=False, id="app.memory"),
        Binding("plus", "add", "Add files", id="app.add"),
        Binding("w,W", "write", "Write a mail", show=False, id="app.write"),
        Binding("ctrl+g", "stop", "Stop adding files", show=False, id="app.stop"),
        Binding("z", "zoom", "Zoom", tooltip="Zoom this pane, or zoom out", show=False, id="app.zoom"),
        Binding("R", "tick", "Check now", tooltip="Check now: sync, and look for cards", show=False, id="app.tick"),
        Binding("B", "backup", "Back up the store now", show=False, id="app.backup"),
        Binding("q", "app.quit", "Quit", show=False, id="app.leave"),
        *(
            Binding(place.key, f"place({name!r})", place.description, show=False, id=f"open.{name}")
            for name, place in PLACES.items()
        ),
    ]

    # What a move of the focus changes repaints itself, so the whole screen need not.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    def __init__(self, loom: Loom, badge: str | None = None) -> None:
        super().__init__()
        self.loom = loom
        self.status = StatusLine(loom, badge)
        self.chat = ChatPane(loom)
        self.panes: tuple[Pane, ...] = (self.chat, _Frame(loom, "Cards"), _Frame(loom, "Memory"))
        self.active: Pane = self.panes[0]
        self._side = Vertical(*self.panes[1:], id="side")
        self._zoomed = False
        self._came_from: Pane | None = None
        self._hinted: object = None

    def compose(self) -> ComposeResult:
        yield self.status
        yield Horizontal(self.panes[0], self._side, id="panes")
        yield WorkLine()
        yield Hints()

    @property
    def _leaving(self) -> bool:
        return self.app.return_code is not None

    def on_mount(self) -> None:
        if self._leaving:  # Textual then mounts nothing.
            return
        self._activate(self.active)
        painted = asyncio.Event()
        self.call_after_refresh(painted.set)
        # In the app's own queue, so that every key waits behind it and none meets a bare frame.
        self.app.call_later(self._fill_frames, painted)

    async def _fill_frames(self, painted: asyncio.Event) -> None:
        with suppress(TimeoutError):  # It is never painted if another screen covers it first, or the app ends.
            await asyncio.wait_for(painted.wait(), _PAINT_SECONDS)
        if self._leaving or not self._side.is_running:
            return
        from loomtui.tui.cards.pane import CardsPane
        from loomtui.tui.memory.pane import MemoryPane

        place = self.panes.index(self.active)
        with self.app.batch_update():
            await self._side.remove_children()
            self.panes = (self.chat, CardsPane(self.loom), MemoryPane(self.loom))
            await self._side.mount_all(self.panes[1:])
        if not self._leaving:
            self._activate(self.panes[place])
            self.status.start()
            attempt(self.chat, self.chat.start())

    def on_resize(self) -> None:
        self._arrange()

    def on_count_changed(self) -> None:
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self.panes:
            if pane is not self.active and pane.has_focus_within:
                self.active = pane
                self._arrange()

    def refresh_bindings(self) -> None:
        """The hints are as wide as the screen, so repainting them with anything above visits every widget."""
        hinted = [(key, active.binding, active.enabled) for key, active in self.active_bindings.items()]
        if hinted != self._hinted:
            self._hinted = hinted
            super().refresh_bindings()

    def showing_focus(self) -> Iterable[Widget]:
        return (pane for pane in self.panes if pane.is_attached)

    def _arrange(self) -> None:
        single = self._zoomed or self.app.size.width < WIDE
        self.set_class(single, "-single")
        for pane in self.panes:
            pane.display = not single or pane is self.active
            pane.show_zoomed(self._zoomed)
            title = self._tabs() if single else Content(pane.label)
            if pane.border_title != title.markup:  # Setting it repaints the whole pane.
                pane.border_title = title
        self._side.display = not single or self.active is not self.panes[0]

    def _tabs(self) -> Content:
        return Content(" ").join(
            Content.styled(f" {pane.label} ", "bold reverse $primary")
            if pane is self.active
            else Content.styled(f" {pane.label} ", Style.from_meta({"@click": f"screen.pane({pane.id!r})"}))
            for pane in self.panes
        )

    def _activate(self, pane: Pane) -> None:
        self.active, self._came_from = pane, None
        self._arrange()
        pane.enter()

    def show_item(self, id: str, *, edit: bool = False) -> None:
        came_from = self.active
        self.action_pane("cards" if IdKind.CARD.owns(id) else "memory")
        self._came_from = came_from
        if edit:
            self.active.edit_item(id)
        else:
            self.active.show_item(id)

    def on_item_closed(self) -> None:
        """Back to where the item was opened from, so that the next key does what the user expects."""
        if self._came_from and self._came_from is not self.active:
            self._activate(self._came_from)

    def add_files(self, typed: str | None = None) -> None:
        attempt(self, self._add_files(typed)).group = _ADDING

    async def _add_files(self, typed: str | None) -> None:
        from loomtui.tui.adding import add_files, ask_for_files

        if typed := typed or await ask_for_files(self, self.loom):
            await add_files(self, self.loom, typed)
            self.action_tick()

    async def _tick(self) -> None:
        with progress_of(self, "tick") as report:
            report(Progress("Looking for what needs you"))
            await self.loom.loop.tick(report)

    def action_pane(self, name: str) -> None:
        self._activate(next(pane for pane in self.panes if pane.id == name))

    def action_today(self) -> None:
        self.chat.toggle_today()
        self._activate(self.chat)

    def action_cycle(self, step: int) -> None:
        self._activate(self.panes[(self.panes.index(self.active) + step) % len(self.panes)])

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def action_place(self, name: str) -> None:
        self.open_page(PLACES[name].build(self.loom))

    def open_page(self, page: Screen[Any]) -> None:
        """Any page may change the settings."""

        def closed(_: object) -> None:
            attempt(self, self.status.reload())
            for pane in self.panes:
                pane.show_settings()

        self.app.push_screen(page, closed)

    def action_write(self) -> None:
        self.post_message(MailRequested())

    def action_add(self) -> None:
        self.add_files()

    def action_stop(self) -> None:
        if self.workers.cancel_group(self, _ADDING):
            self.notify("Stopped. What was read is kept; add the same files again to carry on.")

    def action_tick(self) -> None:
        attempt(self, self._tick())

    def action_backup(self) -> None:
        attempt(self, self._back_up())

    async def _back_up(self) -> None:
        with progress_of(self, "backup") as report:
            report(Progress("Backing up"))
            path = await self.loom.copies.backup(None)
        self.notify(f"Backed up to {path}, and verified.")
