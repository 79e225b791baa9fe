"""Each connector's health, and adding, trusting, syncing and removing one."""

from collections.abc import Coroutine, Iterator
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.connectors import kinds
from loomtui.connectors.hub import LADDER, ConnectorStatus
from loomtui.domain.actions import Level
from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.tui.connectors.form import ConnectorForm
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.dialogs import Choose, Confirm
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt, follow, progress_of

_HEALTH = {"ok": ("✓ ok", "$success"), "new": ("· new", "dim"), "failing": ("✗ failing", "$error")}
_NEED_A_ROW = ("sync", "test", "trust", "remove")


class ConnectorsScreen(Page):
    TITLE = "Connectors"
    DEFAULT_CSS = """
    ConnectorsScreen RowList { height: auto; min-height: 4; max-height: 45%; }
    ConnectorsScreen Details { border-top: solid $primary 50%; }
    """
    BINDINGS = [
        Binding("a", "add", "Add", id="connectors.add"),
        Binding("s", "sync", "Sync now", id="connectors.sync"),
        Binding("t", "trust", "Trust", id="connectors.trust"),
        Binding("c", "test", "Test connection", id="connectors.test"),
        Binding("x", "remove", "Remove", id="connectors.remove"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._status: dict[str, ConnectorStatus] = {}
        self._busy: dict[str, str] = {}
        self._found: dict[str, str] = {}  # what the last test or sync from this screen said
        self._list = RowList(self._draw, opens=False)
        self._details = Details()

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._details

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    def on_row_list_moved(self) -> None:
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in _NEED_A_ROW or bool(self._status)

    def action_add(self) -> None:
        attempt(self, self._add())

    def action_sync(self) -> None:
        if name := self._list.current:
            self._start_sync(name)

    def action_test(self) -> None:
        if (name := self._list.current) and name not in self._busy:
            attempt(self, self._run(name, "testing", self.loom.connectors.test(name)))

    def action_trust(self) -> None:
        if name := self._list.current:
            attempt(self, self._trust(name))

    def action_remove(self) -> None:
        if name := self._list.current:
            attempt(self, self._remove(name))

    async def _reload(self, at: str | None = None) -> None:
        self._status = {status.name: status for status in await self.loom.connectors.status()}
        empty = f"No connectors yet. Press {key_for(self, 'connectors.add')} to add mail, a calendar, a folder or more."
        self._list.set_rows(list(self._status), at=at, empty=shown(empty))
        self._show()
        self.refresh_bindings()

    def _draw(self, name: str, width: int) -> Content:
        status = self._status[name]
        health, style = (f"… {self._busy[name]}", "$accent") if name in self._busy else _HEALTH[status.health]
        last = moment(status.last_sync, self.loom.settings.clock.now()) if status.last_sync else "never synced"
        cells = (line(name, "bold", 16), line(status.kind, "", 9), line(status.trust, "", 8), line(health, style, 10))
        return Content(" ").join(
            [*cells, line(last, "dim", 13), line(status.error if status.error and width > 90 else "", "dim")]
        )

    def _show(self) -> None:
        status = self._status.get(self._list.current or "")
        self._details.show(list(self._describe(status)) if status else [], keep_place=True)
        self._list.refresh()

    def _describe(self, status: ConnectorStatus) -> Iterator[Block]:
        if status.error:
            yield Block(shown(status.error, "$error"), "Error")
        if status.retry_at:
            sooner = f"{key_for(self, 'connectors.sync')} tries now"
            yield Block(shown(f"{moment(status.retry_at, self.loom.settings.clock.now())}; {sooner}"), "Next try")
        if found := self._found.get(status.name):
            yield Block(shown(found), "Just now")
        yield Block(shown(f"{status.trust}: it {LADDER[status.trust]}"), "Trust")
        yield Block(shown(", ".join(status.actions) or "none"), "Actions")
        if status.skipped:
            yield Block(shown(status.skipped, "$warning"), "Not read")
        table = self.loom.settings.config.connectors.get(status.name, {})
        # These may hold a key that was written into the file against advice.
        hidden = ("kind", "trust", "env", "headers", "password", "token", "secret", "api_key")
        settings = "\n".join(f"{key} = {value}" for key, value in table.items() if key not in hidden)
        yield Block(shown(settings or "the defaults"), "Settings")

    async def _add(self) -> None:
        choices = {name: Content.assemble(line(name, "bold", 9), line(kinds.about(name))) for name in kinds.names()}
        kind = await self.app.push_screen_wait(Choose("Add a connector", choices))
        if kind and (saved := await self.app.push_screen_wait(ConnectorForm(self.loom, kind))):
            name, self._found[saved[0]] = saved
            await self._reload(at=name)
            self._start_sync(name)

    async def _trust(self, name: str) -> None:
        choices = {str(level): Content.assemble(line(level, "bold", 8), line(text)) for level, text in LADDER.items()}
        dialog = Choose(f"Trust for {name}", choices, current=self.loom.connectors.trust(name))
        if level := await self.app.push_screen_wait(dialog):
            await self.loom.connectors.set_trust(name, Level(level), channel="app")

    async def _remove(self, name: str) -> None:
        note = "Its settings and its secret are deleted. What it read stays in memory."
        if await self.app.push_screen_wait(Confirm(f"Remove {name}?", note)):
            await self.loom.connectors.remove(name, channel="app")
            self._found.pop(name, None)

    def _start_sync(self, name: str) -> None:
        # The main screen owns the work, so that a long first sync goes on after this one is closed.
        owner = self.app.screen_stack[0]

        async def sync() -> str:
            with progress_of(owner, f"sync {name}") as report:
                (result,) = await self.loom.connectors.sync(name, report=report)
            return "" if result.error else str(result)

        if name not in self._busy:
            attempt(owner, self._run(name, "syncing", sync()))

    async def _run(self, name: str, doing: str, work: Coroutine[Any, Any, str]) -> None:
        self._busy[name] = doing
        self._show()
        try:
            self._found[name] = await work
        finally:
            del self._busy[name]
            if self.is_attached:
                self._show()
