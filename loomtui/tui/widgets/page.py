"""The frame of a full screen."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from loomtui.loom import Loom
from loomtui.tui.widgets.hints import Hints
from loomtui.tui.widgets.remapping import RemappingScreen
from loomtui.tui.widgets.text import line


class Page(RemappingScreen[None]):
    """Set `TITLE` and write `compose_body`. Esc closes it; help and the palette list its bindings."""

    DEFAULT_CSS = """
    Page > #body { border: round $primary; border-title-style: bold reverse; padding: 0 1; height: 1fr; }
    """
    BINDINGS = [Binding("escape,q", "close", "Back", id="page.close")]

    def __init__(self, loom: Loom) -> None:
        super().__init__()
        self.loom = loom

    def compose(self) -> ComposeResult:
        with Vertical(id="body") as body:
            body.border_title = line(self.title or "")
            yield from self.compose_body()
        yield Hints()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def action_close(self) -> None:
        self.dismiss()
