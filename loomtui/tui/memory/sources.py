"""The screen of sources: what was read from where, and what must stay on this machine."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.records import Source
from loomtui.domain.text import count, one_line
from loomtui.loom import Loom
from loomtui.tui.memory.changes import forget
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow


class SourcesScreen(Page):
    TITLE = "Sources"
    BINDINGS = [
        Binding("l", "local_only", "Local only", tooltip="Keep from remote models, or allow", id="sources.local_only"),
        Binding("x", "forget", "Forget", tooltip="Forget the whole source", id="sources.forget"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._sources: dict[str, Source] = {}
        self._rows = RowList(self._draw, opens=False)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self) -> None:
        self._sources = {source.id: source for source in await self.loom.memory.intake.sources()}
        self._rows.set_rows(list(self._sources), empty=Content.styled("Nothing has been read yet.", "dim"))
        self.refresh_bindings()

    def _draw(self, id: str, width: int) -> Content:
        source, name = self._sources[id], one_line(self._sources[id].name, 4096)
        folder, _, name = name.rpartition("/") if name.startswith("/") else ("", "", name)
        right = Content.assemble(
            (" local only" if source.local_only else "", "$warning"), (f"{count(source.records, 'record'):>16}", "dim")
        )
        left = line(name, width=min(40, width // 3))
        room = max(2, width - left.cell_length - right.cell_length - 1)
        # A path's end says the most.
        place = line(folder if len(folder) <= room else "…" + folder[1 - room :], "dim", room)
        return Content.assemble(left, " ", place, right)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("local_only", "forget") or bool(self._sources)

    def action_local_only(self) -> None:
        source = self._sources[self._rows.current or ""]
        attempt(self, self.loom.memory.intake.set_local_only(source.id, not source.local_only))

    def action_forget(self) -> None:
        source = self._sources[self._rows.current or ""]
        attempt(self, forget(self, self.loom, source.id, source.name))
