"""Finds the column that dates a table's rows: by a usual name, or else by its values."""

import re
from collections.abc import Callable
from datetime import UTC

from loomtui.ingest.dates import Dates
from loomtui.ingest.messages import known_fields

# Stricter than `Dates`, which would take an amount, a version or a sort code for a date.
_DATE = re.compile(
    r"'?(?:\d{4}([/.-])\d\d?\1\d\d?|\d\d?([/.-]) ?\d\d?\2 ?\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
    r"|\d\d?[ -][^\W\d]{3}[ -]\d\d)(?:$|,?[ T]\d\d?:\d\d)"
    r"|(?:[^\W\d]+\.?,? ){0,2}\d\d?\D{1,20}(?:19|20)\d\d(?:$|\D{1,6}\d\d?:\d\d)|\d{4}[年년]"
)
_COMPACT = re.compile(r"(?:19|20)\d{6}")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")
_BIRTH = re.compile(r"birth|\bborn\b|\bdob\b|geburt|geboorte|naissance|nacimiento|nascita|nascimento", re.IGNORECASE)


def date_column(header: list[str], sample: list[list[str]]) -> Callable[[list[str]], str]:
    """Returns what gives a row's time as it is written, or nothing."""

    def named(cells: list[str]) -> str:
        return str(known_fields(dict(zip(header, cells, strict=False))).get("time", ""))

    if _mostly(_is_time, list(map(named, sample))):
        return named
    for at in range(max(map(len, sample), default=0)):
        name = _cell(header, at)
        if not _BIRTH.search(name) and _holds_dates(name, [_cell(cells, at) for cells in sample]):
            break
    else:
        return named

    def by_value(cells: list[str]) -> str:
        day, hour = _cell(cells, at), named(cells)
        return f"{day} {hour}" if day and ":" not in day and _CLOCK.fullmatch(hour) else day

    return by_value


def _holds_dates(name: str, cells: list[str]) -> bool:
    def has_shape(cell: str) -> bool:
        return len(cell) < 100 and bool(_DATE.match(cell) or ("dat" in name.lower() and _COMPACT.fullmatch(cell)))

    return _mostly(has_shape, cells) and _mostly(_is_time, cells)


def _mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return sum(map(test, filled)) * 2 > len(filled)


def _is_time(cell: str) -> bool:
    return any(Dates(UTC, day_first=order).maybe(cell) for order in (True, False))


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
