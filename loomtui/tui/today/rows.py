"""Today as rows."""

import re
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
_MARGIN = 7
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


def _uncited(text: str) -> str:
    return re.sub(rf" ?{CITATION.pattern}", "", text)


def rows_of(today: Today, *, spaced: bool) -> dict[str, Row | str]:
    """By keys that stay the same from one reading to the next. A bare text is a row that the cursor steps over."""
    rows: dict[str, Row | str] = {}
    for part in today.parts:
        if part.lines and rows and spaced:
            rows[f"{PASSED} {part.name}"] = ""
        for place, one in enumerate(part.lines):
            rows[f"{part.name} {one.id}"] = Row(part.name, one, "" if place else _LABELS[part.name])
            rows |= {f"{PASSED} {one.id} {number}": _uncited(text) for number, text in enumerate(one.more)}
        if part.more:
            rows[f"more {part.name}"] = Row(part.name, more=part.more)
    return rows


def height(today: Today) -> int:
    """With its gaps."""
    return len(rows_of(today, spaced=True))


def draw(row: Row | str, width: int) -> Content:
    if isinstance(row, str):
        return Content(" " * _MARGIN) + line(row, "dim")
    label = line(row.label, "bold $warning" if row.part == "doubts" else "bold $secondary", _MARGIN)
    if row.line is None:
        return label + line(row.words, "dim")
    note = line(row.note, "$error" if row.line.alert else "dim").truncate(width // 3, ellipsis=True)
    words = line(row.words, "bold" if row.part == "next" else "", width - _MARGIN - note.cell_length - 1)
    return Content.assemble(label, words, " ", note)
