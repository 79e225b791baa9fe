"""Finds the dates in a query or a message: "last week", "in March", "9 April 2026", "03.02.2026", "2026年3月"."""

import calendar
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo

Span = tuple[datetime, datetime]

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}  # as in the northern hemisphere
_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "ten": 10}
_NUMBERS |= {"few": 3, "a few": 3, "couple of": 2, "a couple of": 2}
_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1, "today": 0, "tonight": 0}
_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_STEPS = {"last": -1, "previous": -1, "past": -1, "this past": -1, "this": 0, "next": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|sept|{'|'.join(name[:3] for name in _MONTHS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})"
_UNIT = "(?P<unit>day|week|month|year)"
_WEEKDAY = "(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_DURING = "(?:in|during|of|since|from|before|after|until|early|late|mid|around)[ -]"


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime
    yearly: bool = False  # no year was named, so it may be this span of any year
    written: str = ""  # a date in figures as it was typed, which a text may hold word for word

    def spans(self, years: Iterable[int]) -> list[Span]:
        if not self.yearly:
            return [(self.start, self.end)]
        shifts = (12 * (year - self.start.year) for year in years)
        return [(_months_later(self.start, shift), _months_later(self.end, shift)) for shift in shifts]


def find_periods(text: str, now: datetime) -> tuple[list[Period], str]:
    """The periods that `text` names, and `text` without them. `03/04/2026` yields both of its readings."""
    periods: list[Period] = []
    lower = text.lower()
    for pattern, read in (reader for cue, group in _READERS.items() if cue.search(lower) for reader in group):

        def take(match: re.Match[str], read: _Reader = read) -> str:
            with suppress(ValueError, OverflowError):
                if found := read({name: value.lower() for name, value in match.groupdict().items() if value}, now):
                    written = match[0] if {"day", "first"} & {k for k, v in match.groupdict().items() if v} else ""
                    periods.extend(replace(period, written=written) for period in found)
                    return " "
            return match[0]

        text = pattern.sub(take, text)
    return periods, text


def mentioned_spans(text: str, written: datetime) -> list[Span]:
    """The times that a message speaks of, going by when it was written."""
    return [span for period in find_periods(text, written)[0] for span in period.spans([written.year])]


def _months_later(when: datetime, months: int) -> datetime:
    year, month = divmod(when.year * 12 + when.month - 1 + months, 12)
    return when.replace(year=year, month=month + 1, day=min(when.day, calendar.monthrange(year, month + 1)[1]))


def _days(first: datetime, count: int = 1, *, yearly: bool = False) -> Period:
    start = datetime.combine(first, time(), first.tzinfo)
    return Period(start, start + timedelta(days=count), yearly)


def _months(year: int, month: int, count: int, zone: tzinfo | None, *, yearly: bool = False) -> Period:
    start = datetime(year, month, 1, tzinfo=zone)
    return Period(start, _months_later(start, count), yearly)


def _calendar_date(parts: dict[str, str], now: datetime) -> list[Period]:
    year, yearly = int(parts.get("year", now.year)), "year" not in parts
    year += 2000 if year < 100 else 0
    if season := parts.get("season"):
        return [_months(year, _SEASONS[season], 3, now.tzinfo, yearly=yearly)]
    if "month" not in parts:
        return [_months(year, 1, 12, now.tzinfo)]
    named = parts["month"]
    month = int(named) if named.isdigit() else [name[:3] for name in _MONTHS].index(named[:3]) + 1
    if "day" in parts:
        return [_days(datetime(year, month, int(parts["day"]), tzinfo=now.tzinfo), yearly=yearly)]
    if step := parts.get("step"):
        year += -(month >= now.month) if _STEPS[step] < 0 else _STEPS[step] * (month <= now.month)
    return [_months(year, month, 1, now.tzinfo, yearly=yearly and not step)]


def _either_order(parts: dict[str, str], now: datetime) -> list[Period]:
    year = {"year": parts["year"]} if "year" in parts else {}
    found = []
    for day, month in {(parts["first"], parts["second"]), (parts["second"], parts["first"])}:
        with suppress(ValueError):
            found += _calendar_date({"day": day, "month": month, **year}, now)
    return found


def _named_day(parts: dict[str, str], now: datetime) -> list[Period]:
    return [_days(now + timedelta(days=_DAYS[parts["name"]]))]


def _weekday(parts: dict[str, str], now: datetime) -> list[Period]:
    ahead = _WEEKDAYS.index(parts.get("weekday", "sat")[:3]) - now.weekday()
    step = _STEPS[parts.get("step", "last")]
    days = ahead if step == 0 else (ahead % 7 or 7) if step > 0 else -(-ahead % 7 or 7)
    return [_days(now + timedelta(days=days), 1 if "weekday" in parts else 2)]


def _whole_unit(parts: dict[str, str], now: datetime) -> list[Period]:
    """The calendar day, week, month or year that lies some steps from now."""
    step, unit = _STEPS[parts["step"]] if "step" in parts else -_count(parts), parts["unit"]
    if unit == "day":
        return [_days(now + timedelta(days=step))]
    if unit == "week":
        return [_days(now + timedelta(days=7 * step - now.weekday()), 7)]
    if unit == "month":
        then = _months_later(now, step)
        return [_months(then.year, then.month, 1, now.tzinfo)]
    return [_months(now.year + step, 1, 12, now.tzinfo)]


def _up_to_now(parts: dict[str, str], now: datetime) -> list[Period]:
    days = _count(parts) * _UNIT_DAYS[parts["unit"]]
    return [_days(now - timedelta(days=days), days + 1)]


def _count(parts: dict[str, str]) -> int:
    count = parts.get("count", "1")
    return int(count) if count.isdigit() else _NUMBERS[count]


_Reader = Callable[[dict[str, str], datetime], list[Period]]
# The most specific come first, since each takes what it has read out of the text. Each group has a cue, without
# which none of it can match. Looking for that first is many times faster, and a search reads many messages.
_PATTERNS: dict[str, list[tuple[str, _Reader]]] = {
    r"\d[-/.月]": [
        (rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _calendar_date),
        (rf"(?<![\d.])(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}\b", _either_order),
        (r"(?<![\d./])(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d\d)\b", _either_order),
        (r"\b(?:on|by|before|after) (?P<first>\d\d?)[/.](?P<second>\d\d?)(?:\.(?P<year>\d\d))?\b", _either_order),
        (rf"\b{_YEAR}-(?P<month>\d\d)\b(?!-)", _calendar_date),
        (rf"\b(?P<month>\d\d?)[/.]{_YEAR}\b", _calendar_date),
        (rf"(?:{_YEAR}年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?", _calendar_date),
    ],
    "|".join(name[:3] for name in _MONTHS): [
        (rf"\b{_DAY} ?(?:of )?{_MONTH}(?:,? ?{_YEAR}\b)?", _calendar_date),
        (rf"\b{_MONTH} (?:the )?{_DAY}\b(?:,? ?{_YEAR}\b)?", _calendar_date),
        (rf"\b{_MONTH},? (?:of )?{_YEAR}\b", _calendar_date),
        (rf"\b(?:{_DURING}|{_STEP} ){_MONTH}", _calendar_date),
    ],
    "|".join(_SEASONS): [
        (rf"\b(?P<season>{'|'.join(_SEASONS)}),? (?:of )?{_YEAR}\b", _calendar_date),
        (rf"\b(?:{_DURING}(?:the )?|last |this )(?P<season>{'|'.join(_SEASONS)})\b", _calendar_date),
    ],
    r"\d{4}": [
        (rf"\b{_DURING}{_YEAR}\b", _calendar_date),
    ],
    "|".join(_DAYS): [
        (rf"\b(?P<name>{'|'.join(_DAYS)})\b", _named_day),
    ],
    " ago|last |past |previous |this |next ": [
        (rf"\b{_COUNT} {_UNIT}s? ago\b", _whole_unit),
        (rf"\b(?:last|past) {_COUNT} {_UNIT}s\b", _up_to_now),
        (rf"\b(?:the last|past) {_UNIT}\b(?! of\b| before\b)", _up_to_now),
        (rf"\b{_STEP} (?P<unit>week|month|year)\b(?! of\b| before\b)", _whole_unit),
    ],
    "day|weekend": [
        (rf"\b(?:{_STEP}|on|over the) (?:{_WEEKDAY}|weekend)\b(?! of\b| before\b)", _weekday),
    ],
}
_READERS = {
    re.compile(cue): [(re.compile(pattern, re.IGNORECASE | re.ASCII), read) for pattern, read in group]
    for cue, group in _PATTERNS.items()
}
