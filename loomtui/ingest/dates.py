"""Times as files spell them. What could be read in two ways is refused, never guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, cached_property, lru_cache
from pathlib import PurePath
from typing import Any
from zoneinfo import ZoneInfo

from loomtui.domain.text import one_line
from loomtui.ingest.problems import Unreadable

_NUMERIC = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d/.-])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(0[1-9]|1[0-2])\2([0-3]\d)"
    r"(?:[ T_-]?([01]\d|2[0-3])[.:-]?([0-5]\d)(?:\d\d)?)?(?!\d)"
)
_SPELLED_IN_NAME = re.compile(r"(?<!\w)(?:\d\d?(?:\.|\w\w)? [^\W\d]{3,12}|[^\W\d]{3,12} \d\d?(?:\w\w)?),? \d{4}\b")
_OFFSET_AFTER_NAME = re.compile(r"\b(?:GMT|UTC) ?(?=[+-]\d)")
_OUTLOOK_ZONE = re.compile(r" ?(\((?:UTC|GMT) ?(?:([+-]\d\d?)(?::?(\d\d))?)?\)(.*))")
# Only abbreviations that mean one thing, and the North American ones that mail has always used.
_ZONES = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2}
_ZONES |= {"EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs hu ro tr id ru uk el zh ja ko"
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class Dates:
    """Reads the times of one file. `column` gives them all, to settle whether 01/02 starts with the day."""

    def __init__(
        self, zone: tzinfo, column: Callable[[], Iterable[object]] = tuple, *, day_first: bool | None = None
    ) -> None:
        """`day_first` is the order to take where the column does not settle it."""
        self._zone = zone
        self._otherwise = day_first
        self._column = column

    def read(self, value: object) -> datetime:
        try:
            time = self._parse(value)
            time = time if time.tzinfo else time.replace(tzinfo=self._zone)
            if 1000 < time.astimezone(UTC).year < 9000:
                return time
        except (ValueError, LookupError, ArithmeticError, OSError):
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
        if named := _OUTLOOK_ZONE.search(text):
            time = self._parse(text[: named.start()])
            return time if time.tzinfo else time.replace(tzinfo=_outlook_zone(named))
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
        if day_first is None and (day_first := self.day_first) is None:
            raise Unreadable(f"{numeric[0]!r} could start with the day or with the month; write it like 2026-02-03")
        day, month = (first, second) if day_first else (second, first)
        return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day).isoformat()

    @cached_property
    def day_first(self) -> bool | None:
        """None if nothing settles it."""
        found = (_NUMERIC.search(str(value)[:100]) for value in self._column())
        orders = {_day_first(numeric) for numeric in found if numeric} - {None}
        return orders.pop() if len(orders) == 1 else self._otherwise


def time_in_name(path: PurePath, zone: tzinfo) -> datetime | None:
    """The date in a file's name or in the folders above it, with the hour if one follows."""
    dates = Dates(zone)
    in_folders = re.search(r"/(\d{4})/(\d\d)[^/\d]*/(\d\d)(?:[ _-][^/]*)?\.\w+$", path.as_posix())
    if found := _IN_NAME.search(path.stem):
        year, _, month, day, hour, minute = found.groups("00")
        return dates.maybe(f"{year}-{month}-{day}T{hour}:{minute}")
    spelled = _NUMERIC.search(path.stem) or _SPELLED_IN_NAME.search(path.stem.replace("_", " "))
    if spelled and (time := dates.maybe(spelled[0])) and re.search(r"\d{4}", spelled[0]):
        return time
    return dates.maybe("-".join(in_folders.groups())) if in_folders else None


def time_before(written: str, later: datetime) -> datetime | None:
    """A time that is known to precede `later`, in whose zone it is. Of two readings of 01/02, the nearer counts."""
    orders = (True, False) if _NUMERIC.search(written) else (None,)
    readings = (Dates(later.tzinfo or UTC, day_first=order).maybe(written) for order in orders)
    return max((time for time in readings if time and time < later + timedelta(days=1)), default=None)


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


@lru_cache(maxsize=1024)  # Each reply in a thread quotes the same dates again.
def _from_words(text: str) -> datetime:
    from dateutil import parser

    # The parser reads "GMT+1" as POSIX does, an hour behind; people and JavaScript mean an hour ahead.
    text = re.sub(r"\([^()]*\)$", "", _OFFSET_AFTER_NAME.sub("", text))
    # It also fills in what is missing. Two different fillings agree only if nothing was.
    fillings = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
    try:
        one, other = (parser.parse(text, default=filling, tzinfos=_named_zone) for filling in fillings)
    except parser.ParserError:
        if not (re.search(r"\d{4}", text) and re.search(r"[^\W\d]", text)):
            raise
        one = other = _other_languages().get_date_data(text).date_obj
    if not isinstance(one, datetime) or one != other:
        raise ValueError(text)
    return one


@cache
def _other_languages() -> Any:
    """Many times slower than dateutil, which therefore reads the English."""
    from dateparser import DateDataParser

    return DateDataParser(_LANGUAGES.split(), settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


def _outlook_zone(named: re.Match[str]) -> tzinfo:
    """Outlook gives the winter's offset all year, so the places after it count for more."""
    from loomtui.ingest.zones import known_name

    if named[4] and (name := known_name(named[1])):
        return ZoneInfo(name)
    hours = named[2] or "+0"
    return timezone(timedelta(hours=int(hours), minutes=int(hours[0] + (named[3] or "0"))))


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONES:
        raise LookupError(name)
    return timezone(timedelta(hours=_ZONES[name])) if name else None
