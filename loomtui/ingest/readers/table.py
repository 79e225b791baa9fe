"""CSV and TSV. A row is a record with its column names; a table of messages is read as a conversation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from loomtui.domain.records import Entry, Layer
from loomtui.domain.text import one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.messages import known_fields, message
from loomtui.ingest.passages import packed
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.rows import Row, rows

_LOOK_AHEAD = 30
_FIGURE = re.compile(r"[-+($€£]{0,2}\d[\d.,:/ T+-]*[%)Z]?")


@dataclass(frozen=True, slots=True)
class _Table:
    above: list[Row]  # a title, a note
    header: list[str]
    body: Iterator[Row]


def read(document: Document) -> Found:
    table = _table(document)
    dates = Dates(document.zone, lambda: (_known(table.header, row).get("time") for row in _table(document).body))
    columns = known_fields(dict.fromkeys(table.header, "a column with a value"))
    is_conversation = "text" in columns and "author" in columns
    title = one_line(": ".join([document.path.stem, *(_written([], row) for row in table.above)]), 500)
    number = 0
    for row in table.body:
        if row.fault:
            yield document.problem(f"line {row.line}: {row.fault}")
        if not any(row.cells) or row.cells == table.header:
            continue
        number += 1
        known = _known(table.header, row)
        if is_conversation and "text" in known:
            try:
                yield message(known, dates)
            except Unreadable as error:
                yield document.problem(f"line {row.line}: {error}")
            continue
        for piece, text in enumerate(packed([_written(table.header, row)])):
            yield Entry(
                text=text,
                layer=Layer.KNOWLEDGE,
                kind="row",
                source_id=f"row {number}#{piece + 1}",
                title=title,
                place=f"row {number}",
                time=dates.maybe(known.get("time")),  # Where it is unclear, the row's text still has it as written.
            )


def _table(document: Document) -> _Table:
    filled = (row for row in rows(document) if row.fault or (any(row.cells) and row.cells[0][:3] != "```"))
    first = list(islice(filled, _LOOK_AHEAD))
    at = _header_row([row.cells for row in first])
    if at is None:
        return _Table([], [], chain(first, filled))
    return _Table(first[:at], first[at].cells, chain(first[at + 1 :], filled))


def _header_row(first: list[list[str]]) -> int | None:
    """The first row that names about as many columns as the table usually has, unless it is itself data."""
    if len(first) < 2:
        return None
    widths = [sum(map(bool, cells)) for cells in first]
    usual = sorted(widths)[len(widths) * 3 // 4]
    # A spreadsheet's column of row numbers has no name.
    at = next(at for at, width in enumerate(widths) if width + (width > 1 and not first[at][0]) >= usual)
    if any(_FIGURE.fullmatch(cell[:40]) and not re.fullmatch(r"(?:19|20)\d\d(?:-\d\d)?", cell) for cell in first[at]):
        wide = next(at for at, width in enumerate(widths) if width * 2 > usual)
        return wide if wide < at and not any(_FIGURE.fullmatch(cell[:40]) for cell in first[wide]) else None
    return at if at < len(first) - 1 else 0


def _known(header: list[str], row: Row) -> dict[str, object]:
    return known_fields(dict(zip(header, row.cells, strict=False)))


def _written(header: list[str], row: Row) -> str:
    pairs = zip_longest(header[: len(row.cells)], row.cells, fillvalue="")
    return ("\n" if header else " | ").join(f"{name[:200]}: {cell}" if name else cell for name, cell in pairs if cell)
