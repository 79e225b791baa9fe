"""`resume` and the briefs."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import zip_longest
from typing import Self

from loomtui.domain.markdown import literal
from loomtui.domain.plain import PRIVATE


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    id: str | None = None
    # For a screen that lays the line out: its text in two pieces, and the card that deals with it.
    body: str = field(default="", metadata=PRIVATE)
    note: str = field(default="", metadata=PRIVATE)
    alert: bool = field(default=False, metadata=PRIVATE)  # the note is bad news
    card: str | None = field(default=None, metadata=PRIVATE)
    claim: str | None = field(default=None, metadata=PRIVATE)  # the task or debt behind a line whose id is a card's
    more: tuple[str, ...] = field(default=(), metadata=PRIVATE)  # what goes on rows of its own, below the body

    @classmethod
    def noted(cls, body: str, note: str, id: str, *, alert: bool = False, card: str | None = None) -> Self:
        return cls(f"{body} ({note})" if note else body, id, body, note, alert, card)

    @property
    def citation(self) -> str:
        return f" [{self.id}]" if self.id else ""


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    title: str
    lines: tuple[Line, ...]
    more: int = 0  # how many lines were left out


@dataclass(frozen=True, slots=True)
class Overview:
    name: str
    title: str
    parts: tuple[Part, ...]
    empty: bool  # there is nothing worth saying
    text: str  # Markdown, in which remembered text is only text

    @classmethod
    def of(cls, name: str, title: str, parts: Iterable[Part], *, empty: bool) -> Self:
        parts = tuple(parts)
        text = _written(title, parts, lambda heading: f"**{heading}**", literal)
        return cls(name, title, parts, empty, "" if empty else text)

    @property
    def plain(self) -> str:
        return "" if self.empty else _written(self.title, self.parts, str, str)


def _written(title: str, parts: Iterable[Part], heading: Callable[[str], str], escape: Callable[[str], str]) -> str:
    paragraphs = [title]
    for part in parts:
        if lines := [f"- {escape(line.text)}{line.citation}" for line in part.lines]:
            paragraphs.append("\n".join([heading(part.title), *lines, *[f"- and {part.more} more"] * bool(part.more)]))
    return "\n\n".join(paragraphs)


# Each part's label, and the rows that one of its lines may take in the chat.
_MARGINS = {
    "goals": ("Goal", 2),
    "calendar": ("Today", 1),
    "i_owe": ("I owe", 1),
    "owed": ("Owed", 1),
    "tasks_due": ("Due", 1),
    "changed": ("Changed", 2),
    "doubts": ("In doubt", 2),
    "holds": ("Holds", 1),
    "hypotheses": ("Unproven", 1),
    "next": ("Next", 2),
    "held_up": ("Held up", 1),
    "waiting": ("Waiting", 1),
}
_HALF_AN_ASIDE = re.compile(r" \([^()]{0,16}$")
_MARGIN = 11  # columns for the label and the rule beside it
_IN_A_SHELL = (70, 21)  # what an 80x24 terminal leaves beside the labels and below the title
_TALL = 20  # from this many rows up, every line may take one more


@dataclass(frozen=True, slots=True)
class Resume(Overview):
    """`text` and `parts` are whole, for an agent. A person gets as much as fits one screen."""

    @property
    def plain(self) -> str:
        rows = (f"{label:<10}{text}" for label, text in _fitted(self.parts, *_IN_A_SHELL, cut=False))
        return "" if self.empty else "\n".join([self.title, *rows])

    def at_a_glance(self, width: int = 73, height: int = 15) -> Self:
        """With a table of that size for its text. By default it fits the chat in an 80x24 terminal."""
        rows = (
            f"| {label and f'**{label}**'} | {literal(text).replace('|', '&#124;')} |"
            for label, text in _fitted(self.parts, max(width - _MARGIN, 30), height - 2, cut=True)
        )
        return self if self.empty else replace(self, text="\n".join([f"| | {self.title} |", "|-|-|", *rows]))


def _fitted(parts: Sequence[Part], width: int, room: int, *, cut: bool) -> Iterator[tuple[str, str]]:
    """Labels and lines. Every part shows its first line, and then they take turns while there is room."""

    def shown(part: Part, number: int) -> list[str]:
        rest = len(part.lines) - number + part.more
        ends = [line.citation for line in part.lines[:number]]
        ends[-1] += f" (+{rest})" if rest else ""
        most = _MARGINS[part.name][1] + (room >= _TALL)
        return [
            _cut(line.text, end, width, most) if cut else line.text + end
            for line, end in zip(part.lines, ends, strict=False)
        ]

    page = {part.name: shown(part, 1) for part in parts if part.lines}
    turns = zip_longest(*([(part, number + 1) for number in range(1, len(part.lines))] for part in parts))
    for part, number in (turn for together in turns for turn in together if turn):
        longer = page | {part.name: shown(part, number)}
        if sum(_rows(text, width) for lines in longer.values() for text in lines) <= room:
            page = longer
    for name, lines in page.items():
        yield from zip_longest([_MARGINS[name][0]], lines, fillvalue="")


def _cut(text: str, end: str, width: int, rows: int) -> str:
    kept = text[: width * rows]
    while _rows(line := (text if kept == text else kept.rstrip(" ,.;:(") + "…") + end, width) > rows:
        head, _, word = kept.rpartition(" ")
        kept = head if head and len(word) < 12 else kept[:-2]
        kept = _HALF_AN_ASIDE.sub("", kept)
    return line


def _rows(text: str, width: int) -> int:
    cells = text if text.isascii() else "".join("xx" if unicodedata.east_asian_width(c) in "WF" else c for c in text)
    return len(textwrap.wrap(cells, width, break_on_hyphens=False))


@dataclass(frozen=True, slots=True)
class Brief:
    """What a scheduled brief or job had to say, as it is kept."""

    number: int
    name: str
    time: datetime
    text: str
    read: bool
