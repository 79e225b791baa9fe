"""A list that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual


class RowList(ScrollView, can_focus=True):
    """Rows are keys, and `draw(key, width)` makes a row's one line. The cursor stays on its key when rows change."""

    DEFAULT_CSS = """
    RowList {
        height: 1fr; overflow-x: hidden; text-wrap: nowrap; text-overflow: ellipsis;
        & > .rows--cursor { text-style: bold; }
        &:focus > .rows--cursor { background: $row-cursor; }
    }
    """
    SIGN_NEEDS_FOCUS = False  # whether the sign at the cursor is hidden while the focus is elsewhere
    COMPONENT_CLASSES = {"rows--cursor"}
    BINDINGS = [
        Binding("j,down", "move(1)", "Next row", show=False, id="list.down"),
        Binding("k,up", "move(-1)", "Previous row", show=False, id="list.up"),
        Binding("pagedown,ctrl+d", "page(1)", "Page down", show=False, id="list.page_down"),
        Binding("pageup,ctrl+u", "page(-1)", "Page up", show=False, id="list.page_up"),
        Binding("g,home", "jump(0)", "First row", show=False, id="list.first"),
        Binding("G,end", "jump(-1)", "Last row", show=False, id="list.last"),
        Binding("enter", "open", "Open", id="list.open"),
    ]

    @dataclass
    class Moved(Message):
        key: str | None

    @dataclass
    class Opened(Message):
        key: str

    def __init__(
        self, draw: Callable[[str, int], Content], *, id: str | None = None, opens: bool = True, verb: str = "Open"
    ) -> None:
        """`verb` is what the hints call Enter."""
        super().__init__(id=id)
        keys = self._bindings.key_to_bindings
        keys["enter"] = [replace(binding, description=verb) for binding in keys["enter"]]
        self._opens = opens
        self.rows: Sequence[str] = ()
        self.cursor = 0
        self._draw = draw
        self._empty = Content("")

    @property
    def current(self) -> str | None:
        return self.rows[self.cursor] if self.rows else None

    def set_rows(self, rows: Sequence[str], *, at: str | None = None, empty: Content | None = None) -> None:
        """`empty` says what to do next when there are no rows. If the cursor's row is gone, it takes the next."""
        before = self.current
        wanted = at or before
        self.rows, self._empty = rows, empty or self._empty
        try:
            self.cursor = rows.index(wanted) if wanted else 0
        except ValueError:
            self.cursor = max(0, min(self.cursor, len(rows) - 1))
        self.virtual_size = Size(0, len(rows))
        self.refresh(layout=self.styles.height is not None and self.styles.height.is_auto)
        self.call_after_refresh(self._reveal)
        if self.current != before:
            self.post_message(self.Moved(self.current))

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.refresh_line(self.cursor)
            self.cursor = index
            self.refresh_line(index)
            self._reveal()
            self.post_message(self.Moved(self.current))

    def _reveal(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, force=True, immediate=True)

    def render_line(self, y: int) -> Strip:
        width, index, style = self.scrollable_content_region.width, y + self.scroll_offset.y, self.visual_style
        room = width - 2 - self.show_vertical_scrollbar
        if not self.rows:
            lines = self._empty.wrap(max(width, 1))
            content = lines[y] if y < len(lines) else Content("")
        elif index >= len(self.rows):
            content = Content("")
        elif index == self.cursor and (self.has_focus or not self.SIGN_NEEDS_FOCUS):
            style = self.get_visual_style("rows--cursor")
            content = Content.assemble(("▸ ", "$primary"), self._draw(self.rows[index], room))
        else:
            content = Content.assemble("  ", self._draw(self.rows[index], room))
        content = content.truncate(width, ellipsis=True, pad=True)
        strips = Visual.to_strips(self, content, width, 1, style, apply_selection=False)
        return strips[0] if strips else Strip.blank(width, style.rich_style)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "open" or (self._opens and bool(self.rows))

    def action_move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_page(self, step: int) -> None:
        self.move_to(self.cursor + step * max(1, self.size.height - 1))

    def action_jump(self, index: int) -> None:
        self.move_to(index % max(1, len(self.rows)))

    def action_open(self) -> None:
        if self.current is not None:
            self.post_message(self.Opened(self.current))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and (index := offset.y + self.scroll_offset.y) < len(self.rows):
            self.move_to(index)
            if event.chain > 1:
                self.action_open()
