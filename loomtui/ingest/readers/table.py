"""CSV and TSV. A row is a record with its column names; a table of messages is read as a conversation."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from loomtui.domain.records import Entry, Layer
from loomtui.domain.text import count, one_line
from loomtui.ingest.date_column import date_column
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.messages import known_fields, message, other_fields
from loomtui.ingest.passages import packed, paragraphs, passages
from loomtui.ingest.problems import Skipped, Unreadable
from loomtui.ingest.rows import Row, rows

_LOOK_AHEAD = 30
_LONGEST_TITLE = 400
_FIGURE = re.compile(r"[-+($€£]{0,2}\d[\d.,:/ T+-]*[%)Z]?")


@dataclass(frozen=True, slots=True)
class _Table:
    above: list[Row]  # a title, a note
    header: list[str]
    body: Iterator[Row]


def read(document: Document) -> Found:
    return read_rows(document, lambda: rows(document))


def read_rows(document: Document, source: Callable[[], Iterator[Row]], sheet: str = "") -> Found:
    """`source` gives the rows from the start each time that it is called."""
    table = _table(source())
    first = list(islice(table.body, _LOOK_AHEAD))
    time_of = date_column(table.header, [row.cells for row in first])
    dates = Dates(document.zone, lambda: (time_of(row.cells) for row in _table(source()).body))
    columns = known_fields(dict.fromkeys(table.header, "a column with a value"))
    is_conversation = "text" in columns and "author" in columns
    above = "\n".join(_written([], row) for row in table.above)
    if len(above) > _LONGEST_TITLE:
        yield from passages(paragraphs(above), document.path.stem, place=sheet)
    title = one_line(
        ": ".join([document.path.stem, *filter(None, [sheet]), *(_written([], row) for row in table.above)]), 500
    )
    number, undated, example = 0, 0, ""
    for row in chain(first, table.body):
        if row.fault:
            yield document.problem(f"line {row.line}: {row.fault}")
        if not any(row.cells) or row.cells == table.header:
            continue
        number += 1
        time = dates.maybe(written := time_of(row.cells))
        said = None
        if is_conversation and "text" in _known(table.header, row):
            try:
                said = _message(table.header, row, dates, title if table.above else None, sheet)
            except Unreadable as error:
                yield document.problem(f"line {row.line}: {error}")
                continue
        if not time and re.search(r"\d[/.-] ?\w+[/.-] ?\d|\d{4}", written[:100]):
            undated, example = undated + 1, example or one_line(written, 40)
        if said:
            yield replace(said, time=said.time or time)
            continue
        place = f"{sheet} › row {number}" if sheet else f"row {number}"
        for piece, text in enumerate(packed([_written(table.header, row)])):
            yield Entry(
                text=text,
                layer=Layer.KNOWLEDGE,
                kind="row",
                source_id=f"{place}#{piece + 1}",
                title=title,
                place=place,
                time=time,  # Where it is unclear, the row's text still has it as written.
            )
    if undated:
        rows_of = count(undated, "row") + (f" of {sheet}" if sheet else "")
        yield Skipped(
            document.name, f"the date of {rows_of}, such as {example!r}, is unclear; write it like 2026-02-03"
        )


def _message(header: list[str], row: Row, dates: Dates, title: str | None, sheet: str) -> Entry:
    """The columns that are no field of a message follow its text."""
    said = message(_known(header, row), dates)
    others = set(other_fields(dict(zip(header, row.cells, strict=False))))
    cells = []
    for at, cell in enumerate(row.cells):
        is_field = at < len(header) and header[at] not in others and header[at] not in header[at + 1 :]
        cells.append("" if is_field else cell)
    text = "\n".join(filter(None, [said.text, _written(header, Row(row.line, cells))]))
    return replace(said, text=text, title=said.title or title, thread=said.thread or sheet or None)


def _table(source: Iterator[Row]) -> _Table:
    filled = (row for row in source if row.fault or (any(row.cells) and row.cells[0][:3] != "```"))
    first = list(islice(filled, _LOOK_AHEAD))
    at = _header_row([row.cells for row in first])
    if at is None:
        return _Table([], [], chain(first, filled))
    return _Table(first[:at], first[at].cells, chain(first[at + 1 :], filled))


def _header_row(first: list[list[str]]) -> int | None:
    """The first row that spans the table and names most of its columns, unless that row is already data."""
    if len(first) < 2:
        return None
    spans = [max((at + 1 for at, cell in enumerate(cells) if cell), default=0) for cells in first]
    usual = sorted(spans)[len(spans) * 3 // 4]
    wide = [at for at, cells in enumerate(first) if sum(map(bool, cells)) * 2 > usual]
    spanning = [at for at in wide if spans[at] >= usual]
    # If the first spanning row is data, the header above it may leave its last column unnamed.
    for at in (*spanning[:1], *wide[:1]):
        if at < len(first) - 1 and not any(map(_is_figure, first[at])):
            return at
    return None


def _is_figure(cell: str) -> bool:
    """Years and months do not count, since they often head columns."""
    return bool(_FIGURE.fullmatch(cell[:40])) and not re.fullmatch(r"(?:19|20)\d\d(?:-\d\d)?", cell)


def _known(header: list[str], row: Row) -> dict[str, object]:
    return known_fields(dict(zip(header, row.cells, strict=False)))


def _written(header: list[str], row: Row) -> str:
    pairs = zip_longest(header[: len(row.cells)], row.cells, fillvalue="")
    return ("\n" if header else " | ").join(f"{name[:200]}: {cell}" if name else cell for name, cell in pairs if cell)
