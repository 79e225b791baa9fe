"""The rows of a delimited file, whichever separator the program or its locale chose."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from loomtui.ingest import limits
from loomtui.ingest.decoding import lines, open_text
from loomtui.ingest.document import Document

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))

_SEPARATORS = "\t;,|"  # of equally good ones the first wins: commas also occur in numbers and prose
_MOST_LINES = 10_000  # in one row


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    fault: str | None = None


def rows(document: Document) -> Iterator[Row]:
    with open_text(document) as file:
        source = lines(file)
        sample = list(islice(source, 60))
        if sample and (named := re.fullmatch(r'"?sep=(.)"?[,;\s]*', sample[0] or "", re.IGNORECASE)):
            sample[0], separator = "\n", named[1]
        else:
            starts: list[str | None] = [line[:10_000] for line in sample if line]
            separator = max(_SEPARATORS, key=lambda separator: _fit(starts, separator))
            if _fit(starts, separator)[0] < 2:  # One column, whose text may hold a comma.
                separator = "\t"
        yield from _split(chain(sample, source), separator)


def _fit(sample: list[str | None], separator: str) -> tuple[int, int]:
    """How many rows agree on a width of two or more, then how few quotation marks that leaves in the cells."""
    found = [row.cells for row in _split(iter(sample), separator) if len(row.cells) > 1]
    agreeing = max(Counter(map(len, found)).values(), default=0)
    return agreeing, -sum(cell.count('"') for cells in found for cell in cells)


def _split(source: Iterator[str | None], separator: str) -> Iterator[Row]:
    taken: list[str | None] = []

    def feed() -> Iterator[str]:
        while len(taken) < _MOST_LINES and (line := next(source, "")) != "":
            taken.append(line)
            yield (line or "\n").lstrip("\ufeff").replace("\0", "").replace("\x1a", "")

    number = 1
    while True:
        try:
            found = [next(csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True))]
            fault = None
        except StopIteration:
            return
        except csv.Error:
            # One stray quotation mark must not swallow the rows after it.
            found = [next(csv.reader([line or ""], delimiter=separator, skipinitialspace=True), []) for line in taken]
            fault = "a quotation mark is not closed, so each line was read as a row" if len(taken) > 1 else None
        if None in taken:
            fault = str(limits.too_large(limits.LINE))
        for offset, cells in enumerate(found):
            yield Row(number + offset, [cell.strip() for cell in cells], None if offset else fault)
        number += len(taken)
        taken.clear()
