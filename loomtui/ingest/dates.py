"""Times as files spell them. What could be read in two ways is refused, never guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cached_property

from loomtui.domain.text import one_line
from loomtui.ingest.problems import Unreadable

_NUMERIC = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d/.-])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_OFFSET_AFTER_NAME = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)")
# Only abbreviations that mean one thing, and the North American ones that mail has always used.
_ZONES = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2}
_ZONES |= {"EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Dates:
    """Reads the times of one file. `column` gives them all, to settle whether 01/02 starts with the day."""

    def __init__(self, zone: tzinfo, column: Callable[[], Iterable[object]] = tuple) -> None:
        self._zone = zone
        self._column = column

    def read(self, value: object) -> datetime:
        try:
            time = self._parse(value)
            time = time if time.tzinfo else time.replace(tzinfo=self._zone)
            if 1000 < time.astimezone(UTC).year < 9000:
                return time
        except (ValueError, ArithmeticError, OSError):
            pass
        raise Unreadable(f"{one_line(str(value), 60)!r} is not a time that can be read; write it like 2026-02-03T09:12")

    def maybe(self, value: object) -> datetime | None:
        try:
            return self.read(value) if value else None
        except Unreadable:
            return None

    def _parse(self, value: object) -> datetime:
        if isinstance(value, date):
            return value if isinstance(value, datetime) else datetime.combine(value, datetime.min.time())
        text = " ".join(str(value)[:100].split()).lstrip("'")
        if _NUMBER.fullmatch(text):
            return _from_number(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if numeric := _NUMERIC.search(text):
            text = f"{text[: numeric.start()]}{self._iso_date(numeric)}{text[numeric.end() :]}"
        return _from_words(text)

    def _iso_date(self, numeric: re.Match[str]) -> str:
        first, second, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
        # Nobody puts the month first with dots.
        day_first = True if numeric[2] == "." or first == second else _day_first(numeric)
        if day_first is None and (day_first := self._order) is None:
            raise Unreadable(f"{numeric[0]!r} could start with the day or with the month; write it like 2026-02-03")
        day, month = (first, second) if day_first else (second, first)
        return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day).isoformat()

    @cached_property
    def _order(self) -> bool | None:
        found = (_NUMERIC.search(str(value)[:100]) for value in self._column())
        orders = {_day_first(numeric) for numeric in found if numeric} - {None}
        return orders.pop() if len(orders) == 1 else None


def _day_first(numeric: re.Match[str]) -> bool | None:
    first, second = int(numeric[1]), int(numeric[3])
    return None if (first > 12) == (second > 12) else first > 12


def _from_number(text: str) -> datetime:
    number = float(text)
    if len(text) in (8, 14) and text.isdigit():
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    if 20_000 < number < 80_000:  # Days, as a spreadsheet counts them.
        return datetime.combine(_SPREADSHEET_EPOCH, datetime.min.time()) + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(text)


def _from_words(text: str) -> datetime:
    from dateutil import parser

    # The parser reads "GMT+1" as POSIX does, an hour behind; people and JavaScript mean an hour ahead.
    text = re.sub(r"\([^()]*\)$", "", _OFFSET_AFTER_NAME.sub("", text))
    text = re.sub(r"(\d{4})年 ?(\d+)月 ?(\d+)日", r"\1-\2-\3 ", text)
    # It also fills in what is missing. Two different fillings agree only if nothing was.
    fillings = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
    one, other = (parser.parse(text, default=filling, tzinfos=_named_zone) for filling in fillings)
    if one != other:
        raise ValueError(text)
    return one


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONES:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONES[name])) if name else None
