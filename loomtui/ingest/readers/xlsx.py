"""Excel workbooks. Each sheet is read as a table, with the values that Excel last worked out."""

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from typing import Any

from openpyxl import load_workbook

from loomtui.ingest import office
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.readers.table import read_rows
from loomtui.ingest.rows import Row

warnings.filterwarnings("ignore", module="openpyxl")  # It would name on the terminal each feature that it lacks.


def read(document: Document) -> Found:
    book = load_workbook(office.checked(document, "Excel"), read_only=True, data_only=True, keep_links=False)
    found = False
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Many programs state them wrongly.
        for one in read_rows(document, partial(_rows, sheet, document), sheet.title):
            found = True
            yield one
    if not found:
        raise Unreadable("has no text")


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
        return f"{value * 100:.13g}%" if style.endswith("%") else f"{value:.15g}"
    return "" if value is None else str(value).strip()
