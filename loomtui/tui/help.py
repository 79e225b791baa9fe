"""Help: the keys in force on the screen below, and the ids by which to remap them."""

import textwrap
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from loomtui.loom import Loom
from loomtui.tui.palette import MOVEMENT, area_of, on_screen
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.page import Page

_ADVICE = (
    "While you type, letters are text: Tab leaves the composer, and the palette (Ctrl+P) works everywhere. "
    'To change a key, put its id under [keys] in config.toml, as in "cards.approve" = "o".'
)


class HelpScreen(Page):
    TITLE = "Keys"
    BINDINGS = [Binding("question_mark,q", "close", show=False)]

    def __init__(self, loom: Loom, below: Screen[Any]) -> None:
        super().__init__(loom)
        self._shortcuts = list(on_screen(below))

    def compose_body(self) -> ComposeResult:
        yield Details()

    def on_mount(self) -> None:
        areas: dict[str, list[Block]] = {}
        # What is special to this place comes before what is the same everywhere.
        shortcuts = sorted(self._shortcuts, key=lambda shortcut: shortcut.id.startswith(MOVEMENT))
        ids = max(len(shortcut.id) for shortcut in shortcuts)
        room = min(60, self.app.size.width - ids - 17)
        for shortcut in shortcuts:
            first, *rest = textwrap.wrap(shortcut.binding.tooltip or shortcut.binding.description, max(room, 20))
            keys = " ".join(sorted(shortcut.keys, key=len)[:2])
            text = Content.assemble(
                (f"{keys:<10} ", "bold $primary"),
                f"{first:<{room}} ",
                (shortcut.id, "dim"),
                *(f"\n{'':<11}{line}" for line in rest),
            )
            areas.setdefault(area_of(shortcut), []).append(Block(text))
        blocks = [Block(Content.styled(_ADVICE, "dim"))]
        for area, lines in areas.items():
            blocks += [Block(Content("")), Block(Content.styled(area, "bold")), *lines]
        self.query_one(Details).show(blocks)
