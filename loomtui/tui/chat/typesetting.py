"""Markdown as lines of a given width, in which citations are links and nothing else can act."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from textual.content import Content
from textual.style import Style

from loomtui.domain.conversations import CITATION, ids_in
from loomtui.domain.text import inert

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "heading": "bold $primary", "th": "bold"}
_BULLETS = "•◦▪"
_NARROWEST = 8
_GAP = Content("")


def code_blocks(text: str) -> list[str]:
    return [token.content for token in _PARSER.parse(text) if token.type in ("fence", "code_block")]


class Typesetter:
    """When a text only grows, as a streaming reply does, just its last blocks are set again.

    `palette` is "ansi-dark" or "ansi-light" for code in the terminal's own colours. A click on a citation runs the
    action `open(id)`, and one on any other link `copy(address)`.
    """

    def __init__(self, width: int, palette: str | None = None) -> None:
        self.width = width
        self.palette = palette
        self._settled = ""
        self._settled_lines: list[Content] = []
        self._references: dict[str, Any] = {}

    def lines(self, text: str) -> list[Content]:
        if not text.startswith(self._settled):
            self._settled, self._settled_lines, self._references = "", [], {}
        rest = text[len(self._settled) :]
        # The parser keeps the first address that it sees for a name, which may be half written.
        found = {"references": dict(self._references)}
        blocks = SyntaxTreeNode(_PARSER.parse(rest, found)).children
        # The last but one is not safe yet: a "2" on its own line is a paragraph until its full stop arrives.
        if len(blocks) > 2 and (span := blocks[-2].map):
            self._settled += "".join(line + "\n" for line in rest.split("\n")[: span[0]])
            self._settled_lines += [*self._blocks(blocks[:-2], self.width, 0), _GAP]
            self._references |= {name: one for name, one in found["references"].items() if one["map"][1] <= span[0]}
        return [*self._settled_lines, *self._blocks(blocks[-2:], self.width, 0)]

    def _blocks(self, nodes: Sequence[SyntaxTreeNode], width: int, depth: int) -> Iterator[Content]:
        for number, node in enumerate(nodes):
            if number and not depth:
                yield _GAP
            yield from self._block(node, max(width, _NARROWEST), depth)

    def _block(self, node: SyntaxTreeNode, width: int, depth: int) -> Iterable[Content]:
        match node.type:
            case "bullet_list" | "ordered_list":
                return self._list(node, width, depth)
            case "blockquote":
                bar = Content.styled("▎ ", "dim")
                return (bar + line for line in self._blocks(node.children, width - 2, 0))
            case "fence" | "code_block":
                return self._code(node, width)
            case "table":
                return _table(node, width)
            case "hr":
                return [Content.styled("─" * width, "dim")]
        return _wrapped(_inline(node), width)

    def _list(self, node: SyntaxTreeNode, width: int, depth: int) -> Iterator[Content]:
        marks = [f"{_BULLETS[depth % len(_BULLETS)]} "] * len(node.children)
        if node.type == "ordered_list":
            marks = [f"{number}. " for number, _ in enumerate(marks, int(node.attrs.get("start", 1)))]
        indent = len(marks[-1])
        for mark, item in zip(marks, node.children, strict=True):
            first, *others = list(self._blocks(item.children, width - indent, depth + 1)) or [_GAP]
            yield Content.styled(mark.rjust(indent), "$primary") + first
            yield from (line.pad_left(indent) for line in others)

    def _code(self, node: SyntaxTreeNode, width: int) -> Iterator[Content]:
        from textual import highlight

        themes = {"ansi-dark": highlight.ANSIDarkHighlightTheme, "ansi-light": highlight.ANSILightHighlightTheme}
        theme = themes.get(self.palette or "", highlight.HighlightTheme)
        language = next(iter(node.info.split()), "text")
        code = highlight.highlight(node.content.expandtabs(4), language=language, theme=theme)
        for line in code.split(allow_blank=True):
            for part in line.fold(width - 2):
                yield part.pad_left(1).truncate(width, pad=True).stylize_before("on $surface")


def _inline(node: SyntaxTreeNode, *, linked: bool = False) -> Content:
    match node.type:
        case "text":
            return _cited(node.content, linked)
        case "code_inline":
            return Content.styled(node.content.expandtabs(4), "$warning")
        case "softbreak":
            return Content(" ")
        case "hardbreak":
            return Content("\n")
    content = _GAP.join(_inline(child, linked=linked or node.type == "link") for child in node.children)
    if node.type == "link":
        return _link(content, f"copy({inert(str(node.attrs['href']))!r})")
    return content.stylize_before(_STYLES[node.type]) if node.type in _STYLES else content


def _cited(text: str, linked: bool) -> Content:
    # Made inert again, since an entity such as &#x202e; is decoded by now.
    text = inert(text).expandtabs(4)
    parts: list[Content] = []
    for index, piece in enumerate([text] if linked else CITATION.split(text)):
        parts += [_link(Content(f"[{id}]"), f"open({id!r})") for id in ids_in(piece)] if index % 2 else [Content(piece)]
    return _GAP.join(parts)


def _link(label: Content, action: str) -> Content:
    return label.stylize("$primary").stylize(Style.from_meta({"@click": action}))


def _wrapped(content: Content, width: int) -> list[Content]:
    return [line.rstrip() for line in content.wrap(width)] or [_GAP]


def _table(node: SyntaxTreeNode, width: int) -> Iterator[Content]:
    rows = [row.children for section in node.children for row in section.children]
    cells = [[_inline(cell) for cell in row] for row in rows]
    widths = _shared([max(1, *(cell.cell_length for cell in column)) for column in zip(*cells, strict=True)], width)
    if min(widths) < 1 or (min(widths) < 3 and sum(widths) + 3 * len(widths) >= width):
        # There is no room for columns, so each row becomes a list of named values.
        for row in cells[1:] or [[_GAP] * len(widths)]:
            for name, value in zip(cells[0], row, strict=True):
                yield from _wrapped(Content.assemble(name, ": ", value), width)
            yield Content.styled("─" * width, "dim")
        return
    to_right = ["right" in str(cell.attrs.get("style")) for cell in rows[0]]
    for number, row in enumerate(cells):
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=_GAP):
            yield Content.styled(" │ ", "dim").join(
                (part.pad_left if right else part.pad_right)(max(0, room - part.cell_length))
                for part, room, right in zip(parts, widths, to_right, strict=True)
            )
        if not number:
            yield Content.styled("─┼─".join("─" * room for room in widths), "dim")


def _shared(wanted: list[int], width: int) -> list[int]:
    """Narrow columns get all that they want, and the others share the rest."""
    widths, left = list(wanted), width - 3 * (len(wanted) - 1)
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], left // (len(wanted) - done))
        left -= widths[column]
    return widths
