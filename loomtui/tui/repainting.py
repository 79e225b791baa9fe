"""Sends the terminal only the cells that it does not show already, which is what keeps the app quick over SSH."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.style import Style
from textual.strip import Strip

_RESET = "\x1b[0m"
_GAP = 8  # Unchanged cells up to this many are written again, since moving the cursor past them costs as much.


class _Pen(NamedTuple):
    """A style, as escape sequences."""

    ink: str = "\x1b[39m"
    ground: str = "\x1b[49m"
    marks: str = ""  # bold, a link, and the like
    unmark: str = ""  # which also resets the colours


_NO_PEN = _Pen()
_Cell = tuple[_Pen, str]


class Repainter:
    """Remembers what it has put on the terminal, cell by cell."""

    def __init__(self, colours: ColorSystem) -> None:
        self._colours = colours
        self._rows: dict[int, list[_Cell | None]] = defaultdict(list)

    def forget(self) -> None:
        """For when something else has written to the terminal."""
        self._rows.clear()

    def paint(self, pieces: Iterable[tuple[int, int, Strip]]) -> str:
        """What to write so that each strip stands at its column and row."""
        written, pen = [], _NO_PEN
        for x, y, strip in pieces:
            row, cells = self._rows[y], self._cells(strip)
            end = x + len(cells)
            row += [None] * (end - len(row))
            if (shown := row[x:end]) == cells:
                continue
            row[x:end] = cells
            # Terminals disagree on the width of emoji and the like, so a strip with any is written from its start.
            runs = _changed_runs(shown, cells) if _is_narrow(strip.text) else [range(len(cells))]
            for run in runs:
                written.append(f"\x1b[{y + 1};{x + run.start + 1}H")
                for wanted, text in cells[run.start : run.stop]:
                    if wanted != pen:
                        written.append(_switch(pen, wanted))
                        pen = wanted
                    written.append(text.strip("\0"))
        return "".join(written) + _switch(pen, _NO_PEN)

    def _cells(self, strip: Strip) -> list[_Cell]:
        """Text that is not one character to a cell is kept whole in its first cell, and fills the rest with NUL."""
        cells: list[_Cell] = []
        for text, style, _ in strip:
            pen = _pen(style, self._colours) if style else _NO_PEN
            if _is_narrow(text):
                cells += [(pen, character) for character in text]
            elif width := cell_len(text):
                cells += [(pen, f"\0{text}"), *[(pen, "\0")] * (width - 1)]
            elif cells:  # A mark that is styled apart from its letter.
                cells[-1] = (cells[-1][0], cells[-1][1] + text)
        return cells


def _changed_runs(shown: list[_Cell | None], cells: list[_Cell]) -> list[range]:
    runs: list[range] = []
    for x, cell in enumerate(cells):
        if cell != shown[x]:
            joins = runs and x - runs[-1].stop <= _GAP
            runs.append(range(runs.pop().start if joins else x, x + 1))
    return runs


def _is_narrow(text: str) -> bool:
    return text.isascii() or all(cell_len(character) == 1 for character in set(text))


@lru_cache(maxsize=1024)
def _pen(style: Style, colours: ColorSystem) -> _Pen:
    pen = _NO_PEN
    if style.color:
        pen = pen._replace(ink=f"\x1b[{';'.join(style.color.downgrade(colours).get_ansi_codes())}m")
    if style.bgcolor:
        pen = pen._replace(ground=f"\x1b[{';'.join(style.bgcolor.downgrade(colours).get_ansi_codes(False))}m")
    marks, _, unmark = Strip.render_style(style.without_color, "\0", colours).partition("\0")
    return pen._replace(marks=marks, unmark=unmark.replace(_RESET, "") + _RESET if marks else "")


def _switch(old: _Pen, new: _Pen) -> str:
    """Only what differs, as a colour takes some twenty bytes."""
    if new == _NO_PEN:
        return "" if old == _NO_PEN else old.unmark or _RESET
    written = ""
    if old.marks != new.marks:
        written, old = old.unmark + new.marks, _NO_PEN if old.marks else old
    return written + new.ink * (new.ink != old.ink) + new.ground * (new.ground != old.ground)
