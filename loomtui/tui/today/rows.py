"""Today as rows."""

import re
from collections.abc import Container
from dataclasses import dataclass

from textual.content import Content

from loomtui.domain.conversations import CITATION
from loomtui.domain.reports import Line
from loomtui.domain.today import Today
from loomtui.tui.widgets.text import line

_LABELS = {
    "calendar": "Today",
    "next": "Next",
    "i_owe": "I owe",
    "tasks_due": "Due",
    "owed": "Owed",
    "doubts": "Check",
    "changed": "News",
}
_NEVER_FOLDED = ("calendar", "next")
_FEWEST, _ROOMY = 2, 4  # lines of one part: the least that it shows, and from where gaps come before more lines
_MARGIN = 7
_QUOTE_ROWS = 3  # The footing has the rest of a longer one.
PASSED = "passed"  # how the key of a row that cannot be chosen begins


@dataclass(frozen=True, slots=True)
class Row:
    part: str
    line: Line | None = None  # none for the row that stands for the rest of its part
    label: str = ""
    more: int = 0

    @property
    def words(self) -> str:
        """Without the ids that it cites, which are one key away."""
        if self.line is None:
            return f"and {self.more} more"
        return _uncited(self.line.body or self.line.text)

    @property
    def note(self) -> str:
        return _uncited(self.line.note) if self.line else ""

    @property
    def in_full(self) -> str:
        below = self.line.more if self.line else ()
        return "\n".join([f"{self.words} {self.note}".strip(), *map(_uncited, below)])


def _uncited(text: str) -> str:
    return re.sub(rf" ?{CITATION.pattern}", "", text)


def _wrapped(text: str, width: int) -> list[str]:
    pieces = [piece.plain.strip() for piece in Content(_uncited(text)).wrap(max(width - _MARGIN, 20))]
    rest = " ".join(pieces[_QUOTE_ROWS - 1 :])
    return [*pieces[: _QUOTE_ROWS - 1], *filter(None, [rest])]


def fitted(today: Today, width: int, height: int, unfolded: Container[str]) -> dict[str, Row | str]:
    """As many lines of each part as the height allows, with gaps between the parts where they cost no line."""
    most = _FEWEST
    while most < height and len(_rows(today, width, most + 1, (), spaced=most >= _ROOMY)) <= height:
        most += 1
    return _rows(today, width, most, unfolded, spaced=len(_rows(today, width, most, (), spaced=True)) <= height)


def _rows(today: Today, width: int, most: int, unfolded: Container[str], *, spaced: bool) -> dict[str, Row | str]:
    """By keys that stay the same from one reading to the next. A bare text is a row that the cursor steps over."""
    rows: dict[str, Row | str] = {}
    for part in today.parts:
        if part.lines and rows and spaced:
            rows[f"{PASSED} {part.name}"] = ""
        # "and 1 more" would take as much room as that line.
        whole = part.name in unfolded or part.name in _NEVER_FOLDED or len(part.lines) == most + 1
        lines = part.lines if whole else part.lines[:most]
        for place, one in enumerate(lines):
            rows[f"{part.name} {one.id}"] = Row(part.name, one, "" if place else _LABELS[part.name])
            below = [piece for text in one.more for piece in _wrapped(text, width)]
            rows |= {f"{PASSED} {one.id} {number}": text for number, text in enumerate(below)}
        if more := part.more + len(part.lines) - len(lines):
            rows[f"more {part.name}"] = Row(part.name, more=more)
    return rows


def draw(row: Row | str, width: int) -> Content:
    if isinstance(row, str):
        return Content(" " * _MARGIN) + line(row, "dim")
    label = line(row.label, "bold $warning" if row.part == "doubts" else "bold $secondary", _MARGIN)
    if row.line is None:
        return label + line(row.words, "dim")
    note = line(row.note, "$error" if row.line.alert else "dim").truncate(width // 3, ellipsis=True)
    words = line(row.words, "bold" if row.label == _LABELS["next"] else "", width - _MARGIN - note.cell_length - 1)
    return Content.assemble(label, words, " ", note)
