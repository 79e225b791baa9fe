"""The text of a reply, as one widget.

Textual's `Markdown` mounts a widget for every paragraph and bullet. Each layout and each change of focus visits them
all, so keys slow down as a reply grows.
"""

import asyncio
import time

from textual.content import Content
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual
from textual.widget import Widget

from loomtui.domain.text import inert
from loomtui.tui.chat.typesetting import Typesetter
from loomtui.tui.widgets.messages import ItemRequested

LIMIT = 30_000  # characters on screen; copying and export give all
_FRAME_SECONDS = 0.06  # between repaints of a streaming reply, so that keys get their turn
_ROWS_AT_ONCE = 4  # A streaming reply grows by this much, since each growth moves every row above it.


class Body(Widget):
    DEFAULT_CSS = "Body { height: auto; link-color: $primary; link-style: none; link-style-hover: underline; }"

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self._wanted, self._text = text, _displayable(text)
        self._typesetter = Typesetter(0)
        self._lines: list[Content] = []
        self._strips: dict[int, Strip] = {}
        self._resting = False
        self._growing = False
        self.drawn = asyncio.Event()

    def on_mount(self) -> None:
        self.call_after_refresh(self.drawn.set)

    def on_unmount(self) -> None:
        self.drawn.set()

    def show(self, text: str, *, growing: bool = False) -> None:
        """What arrives soon after a repaint goes into the next one."""
        self._wanted = text
        if growing != self._growing:
            self._growing = growing
            self.refresh(layout=True)
        if not self._resting:
            self._catch_up()

    def _catch_up(self) -> None:
        text = _displayable(self._wanted)
        self._resting = text != self._text
        if not self._resting:
            self.call_after_refresh(self.drawn.set)
            return
        started, self._text, old = time.thread_time(), text, self._lines
        self.drawn.clear()
        if self._typesetter.width:
            self._lines = self._typesetter.lines(text)
        pairs = enumerate(zip(old, self._lines, strict=False))
        same = next((y for y, (was, now) in pairs if not was.is_same(now)), min(len(old), len(self._lines)))
        self._strips = {y: strip for y, strip in self._strips.items() if y < same}
        changed = Region(0, same, self.size.width, max(1, len(self._lines) - same, len(old) - same))
        self.refresh(changed, layout=self._height(old) != self._height(self._lines) or not old)
        # A very long list or table is set whole each time, and then takes a tenth of the time at most.
        self.set_timer(max(_FRAME_SECONDS, 9 * (time.thread_time() - started)), self._catch_up)

    def _fit(self, width: int) -> None:
        theme = self.app.current_theme
        palette = ("ansi-dark" if theme.dark else "ansi-light") if self.app.native_ansi_color else None
        if (width, palette) != (self._typesetter.width, self._typesetter.palette):
            self._typesetter = Typesetter(width, palette)
            self._lines, self._strips = self._typesetter.lines(self._text), {}

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self._fit(width)
        return self._height(self._lines)

    def _height(self, lines: list[Content]) -> int:
        return len(lines) + (-len(lines) % _ROWS_AT_ONCE if self._growing else 0)

    def render_line(self, y: int) -> Strip:
        if y not in self._strips or self.size.width != self._typesetter.width:
            self._fit(self.size.width)
            self._strips[y] = self._strip(y)
        return self._strips[y]

    def _strip(self, y: int) -> Strip:
        width, style = self.size.width, self.visual_style
        if y >= len(self._lines) or not width:
            return Strip.blank(width, style.rich_style)
        line = self._lines[y]
        if self.text_selection and (span := self.text_selection.get_span(y)):
            selected = Style.from_styles(self.screen.get_component_styles("screen--selection"))
            line = line.stylize(selected, span[0], len(line) if span[1] == -1 else span[1])
        strip = Visual.to_strips(self, line.truncate(width, pad=True), width, 1, style, apply_selection=False)[0]
        return strip.apply_offsets(0, y)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = {}

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(line.plain.rstrip() for line in self._lines)), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self._strips = {}
        self.refresh()

    def action_open(self, id: str) -> None:
        self.post_message(ItemRequested(id))

    def action_copy(self, address: str) -> None:
        self.app.copy_to_clipboard(address)
        self.notify(f"Copied {address}")


def _displayable(text: str) -> str:
    return inert(text[:LIMIT]) + "\n\n*… Copy or export it for the rest.*" * (len(text) > LIMIT)
