"""Excel workbooks. Each sheet is read as a table, with the values that Excel last worked out."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from itertools import chain
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from loomtui.domain.text import one_line
from loomtui.ingest import office
from loomtui.ingest.cell_comments import comments
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import Block, passages
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.readers.table import read_rows
from loomtui.ingest.rows import Row

warnings.filterwarnings("ignore", module="openpyxl")  # It would name on the terminal each feature that it lacks.

# In a number format: a place for a digit, or text that is shown as it is.
_STYLE_PART = re.compile(r'([0#])|"([^"]*)"|\\(.)|([-+() ])')


def read(document: Document) -> Found:
    file = office.checked(document, "Excel")
    archive = ZipFile(file)
    book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    found = False
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        rows = read_rows(document, partial(_rows, sheet, document), sheet.title)
        for one in chain(rows, _comments(archive, sheet, document)):
            found = True
            yield one
    if not found:
        raise Unreadable("has no text")


def _comments(archive: ZipFile, sheet: Any, document: Document) -> Found:
    """Each is a record of its own, since its author is not the row's."""
    found = [one for one in comments(archive, sheet._worksheet_path) if one.text.strip()]
    values = dict.fromkeys((one.cell for one in found), "")
    for row in _rows(sheet, document) if found else ():
        for column, value in enumerate(row.cells, 1):
            if value and (cell := f"{get_column_letter(column)}{row.line}") in values:
                values[cell] = f" ({one_line(value, 80)})"
    for number, one in enumerate(found, 1):
        yield from passages(
            [Block(f"Comment on {one.cell}{values[one.cell]}: {one.text.strip()}")],
            f"{document.path.stem}: {sheet.title}",
            author=one.author or None,
            time=Dates(document.zone).maybe(one.written),
            place=f"{sheet.title} › comment {number}",
        )


def _rows(sheet: Any, document: Document) -> Iterator[Row]:
    for number, cells in enumerate(sheet.iter_rows(), 1):
        document.allowance.spend(len(cells) + 8)  # A few bytes can name a cell far away.
        row = [_shown(cell.value, cell.number_format or "") for cell in cells]
        document.allowance.spend(sum(map(len, row)))  # And a few more can repeat a long text.
        while row and not row[-1]:
            row.pop()
        yield Row(number, row)


def _shown(value: object, style: str) -> str:
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "00" in style and value >= 0 and value % 1 == 0 and (code := _as_code(int(value), style)):
            return code
        return f"{value * 100:.13g}%" if style.endswith("%") else f"{value:.15g}"
    return "" if value is None else str(value).strip()


def _as_code(number: int, style: str) -> str | None:
    """A postcode or an article number, whose leading zeros and dashes are only in its format."""
    style = re.sub(r"\[\$-\w+\]", "", style[:200])  # its language
    if choice := re.fullmatch(r"\[<=(\d+)\]([^;]*);([^;]*)", style):  # as Excel's ZIP+4 and phone numbers have
        style = choice[2] if number <= int(choice[1]) else choice[3]
    style = style.partition(";")[0]
    if _STYLE_PART.sub("", style):
        return None
    parts = _STYLE_PART.findall(style)
    places = [place for place, *_ in parts if place]
    digits = list(str(number).zfill(len("".join(places).lstrip("#"))))
    shown, left = "", len(places)
    for place, *text in reversed(parts):
        left -= bool(place)
        if place:
            taken = slice(-1 if left else 0, None)  # The first place takes all that remain.
            text, digits[taken] = digits[taken], []
        shown = "".join(text) + shown
    return shown.strip() if places else None
