"""A scrolling text in which some lines lead somewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph. It wraps under its `label`, and with a `link` it can be chosen."""

    text: Content
    label: str = ""
    link: str | None = None
    indent: int = 0  # of the lines after the first


class Details(ScrollView, can_focus=True):
    """`j` and `k` step to the next link in view, and otherwise scroll."""

    DEFAULT_CSS = """
    Details {
        height: 1fr; overflow-x: hidden; scrollbar-gutter: stable;
        &:focus > .details--link { background: $row-cursor; }
    }
    """
    COMPONENT_CLASSES = {"details--link"}
    BINDINGS = [
        Binding("j,down", "step(1)", "Next link, or scroll down", show=False, id="details.down"),
        Binding("k,up", "step(-1)", "Previous link, or scroll up", show=False, id="details.up"),
        Binding("g", "scroll_home", "Top", show=False, id="details.top"),
        Binding("G", "scroll_end", "Bottom", show=False, id="details.bottom"),
        Binding("enter", "follow", "Open", id="details.open"),
    ]

    @dataclass
    class Followed(Message):
        link: str

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.blocks: Sequence[Block] = ()
        self._lines: list[tuple[int, Content]] = []  # each with the index of its block
        self._links: dict[int, int] = {}  # a linked block's index -> its first line
        self._chosen: int | None = None
        self._margin = 0

    def show(self, blocks: Sequence[Block], *, keep_place: bool = False) -> None:
        self.blocks = blocks
        self._lay_out()
        if not keep_place or self._chosen not in self._links:
            self._chosen = next(iter(self._links), None)
        if not keep_place:
            self.scroll_home(animate=False, immediate=True)
        if self.is_attached:  # A reading of the store can end while the app closes.
            self.refresh_bindings()

    @property
    def link(self) -> str | None:
        """Where Enter would lead."""
        return None if self._chosen is None else self.blocks[self._chosen].link

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        width = self.scrollable_content_region.width or 76
        labels = max((len(block.label) + 1 for block in self.blocks if block.label), default=0)
        self._lines, self._links = [], {}
        for index, block in enumerate(self.blocks):
            if block.link:
                self._links[index] = len(self._lines)
            margin = labels + 2 if block.label or block.link else 0
            indent = block.indent if block.text.cell_length > width - margin else 0
            for number, part in enumerate(block.text.wrap(max(8, width - margin - indent))):
                label = " " * (margin + indent) if number else block.label.ljust(margin)
                self._lines.append((index, Content.assemble((label, "dim"), part)))
        self._margin = labels
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width, number, style = self.scrollable_content_region.width, y + self.scroll_offset.y, self.visual_style
        if number >= len(self._lines) or not width:
            return Strip.blank(width, style.rich_style)
        index, content = self._lines[number]
        if self._links.get(index) == number:
            sign = ("▸", "$primary") if index == self._chosen else ("·", "dim")
            content = Content.assemble(content[: self._margin], sign, content[self._margin + 1 :])
        if index == self._chosen:
            style = self.get_visual_style("details--link")
        return Visual.to_strips(self, content.truncate(width, pad=True), width, 1, style, apply_selection=False)[0]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "follow" or self._chosen is not None

    def action_step(self, step: int) -> None:
        top, here = self.scroll_offset.y, -1 if self._chosen is None else self._chosen
        near = [index for index, line in self._links.items() if top - 1 <= line <= top + self.size.height]
        if ahead := [index for index in near[::step] if (index - here) * step > 0]:
            self._chosen = ahead[0]
            self.scroll_to_region(Region(0, self._links[ahead[0]], 1, 1), animate=False, immediate=True)
            self.refresh()
        else:
            self.scroll_relative(y=step, animate=False, immediate=True)

    def action_follow(self) -> None:
        if self._chosen is not None and (link := self.blocks[self._chosen].link):
            self.post_message(self.Followed(link))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        number = offset.y + self.scroll_offset.y if offset else len(self._lines)
        if number < len(self._lines) and self._lines[number][0] in self._links:
            self._chosen = self._lines[number][0]
            self.action_follow()
