"""Times as people type them, and as they like to read them."""

import re
from datetime import datetime, time, timedelta

from loomtui.domain.errors import BadInput

_NEAR = timedelta(days=60)
END_OF_DAY = time(23, 59)  # when something that is due on a day is due

_UNITS = {"minute": 1, "min": 1, "m": 1, "hour": 60, "h": 60, "day": 1440, "d": 1440, "week": 10080, "w": 10080}
_SPAN = re.compile(rf"(in )?(\d{{1,5}}|an?) ?({'|'.join(_UNITS)})s?( ago)?")
_DAY_WORD = re.compile(r"(today|tonight|tomorrow|yesterday|next week|last week)(?: (?:at )?(.+))?")
_WEEKDAY = re.compile(r"(next |last |this )?(mon|tue|wed|thu|fri|sat|sun)(?:day|sday|s|nesday|rsday|rs|urday)?\b(.*)")
_NUMERIC = re.compile(r"(?<![\d./-])(\d{1,2})([/.-])(\d{1,2})(?:\2\d{2,4})?(?![\d:])")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?")
_PARTS_OF_DAY = {"morning": time(9), "noon": time(12), "afternoon": time(14), "evening": time(18), "midnight": time()}
_DAYS = {"today": 0, "tonight": 0, "tomorrow": 1, "yesterday": -1, "next week": 7, "last week": -7}


def parse_time(typed: str, now: datetime, *, default: time = time(), past: bool = False) -> datetime:
    """Read `2026-03-09`, `9 March`, `fri 9am`, `tomorrow`, `in 2h` or `3 days ago`, in the zone of `now`.

    A day without an hour gets `default`. A bare weekday or hour means the next one, or with `past` the last.
    """
    text = " ".join(typed[:200].lower().split())
    try:
        found = _iso(typed.strip(), default) or _relative(text, now, default, past) or _dated(text, now, default)
        found = found.astimezone(now.tzinfo) if found.tzinfo else found.replace(tzinfo=now.tzinfo)
        if 1000 <= found.year <= 9000:
            return found
    except (ValueError, ArithmeticError):
        pass
    raise BadInput(f"Cannot read {typed[:60]!r} as a time. Try 2026-03-09, 9 March 14:00, fri 9am or in 2h.")


def parse_start(typed: str, now: datetime, was: datetime | None = None) -> datetime:
    """When an event is to start. For one that is being moved, an hour alone keeps the day that it `was` on."""
    hour = _hour_alone(typed)
    if was is not None and hour is not None:
        return datetime.combine(was, hour, was.tzinfo)
    return parse_time(typed, now)


def parse_end(typed: str, start: datetime, now: datetime) -> datetime:
    """The end of a span: a length such as `45m`, an hour on the day of `start`, or a day, which counts in full."""
    text = " ".join(typed[:200].lower().split())
    if (length := _SPAN.fullmatch(text)) and not length[1] and not length[4]:
        return parse_time(text, start)
    if (hour := _hour_alone(text)) is not None:
        return datetime.combine(start + timedelta(days=hour == time()), hour, start.tzinfo)
    # A weekday is the first such day from the start on.
    since = datetime.combine(start - timedelta(days=1), time.max, start.tzinfo) if _WEEKDAY.fullmatch(text) else now
    end = parse_time(typed, since)
    only_a_day = end != parse_time(typed, since, default=END_OF_DAY)
    return end + timedelta(days=only_a_day)


def _hour_alone(typed: str) -> time | None:
    text = typed.strip().lower().removeprefix("at ")
    try:
        return None if text.isdigit() or "." in text else _clock(text)
    except ValueError:
        return None


def _iso(text: str, default: time) -> datetime | None:
    try:
        found = datetime.fromisoformat(text)
    except ValueError:
        return None
    return datetime.combine(found, default) if len(text) <= len("2026-03-09") else found


def _relative(text: str, now: datetime, default: time, past: bool) -> datetime | None:
    if text == "now":
        return now
    if span := _SPAN.fullmatch(text):
        backwards = bool(span[4]) or (past and not span[1])
        minutes = (int(span[2]) if span[2].isdigit() else 1) * _UNITS[span[3]] * (-1 if backwards else 1)
        if _UNITS[span[3]] >= _UNITS["day"]:
            return now + timedelta(minutes=minutes)  # Days keep the hour on the wall across a clock change.
        return datetime.fromtimestamp(now.timestamp() + minutes * 60, now.tzinfo)
    if word := _DAY_WORD.fullmatch(text):
        hour = _clock(word[2]) if word[2] else time(20) if word[1] == "tonight" else default
        return datetime.combine(now + timedelta(days=_DAYS[word[1]]), hour) if hour else None
    if weekday := _WEEKDAY.fullmatch(text):
        rest = weekday[3].strip(" ,").removeprefix("at ")
        ahead = ("mon", "tue", "wed", "thu", "fri", "sat", "sun").index(weekday[2]) - now.weekday()
        if (hour := _clock(rest) if rest else default) is None:
            return None
        if weekday[1] == "last " or (past and weekday[1] != "next "):
            return datetime.combine(now - timedelta(days=-ahead % 7 or 7), hour)
        still_today = bool(rest) and weekday[1] != "next " and hour > now.time()
        return datetime.combine(now + timedelta(days=ahead % 7 or (0 if still_today else 7)), hour)
    if not text.isdigit() and "." not in text and (hour := _clock(text.removeprefix("at "))):
        days = -(hour > now.time()) if past else int(hour <= now.time())
        return datetime.combine(now + timedelta(days=days), hour)
    return None


def _clock(text: str) -> time | None:
    if not (match := _CLOCK.fullmatch(text)):
        return _PARTS_OF_DAY.get(text)
    hour = int(match[1])
    if match[3]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if match[3] == "pm" else 0)
    return time(hour, int(match[2] or 0))


def _dated(text: str, now: datetime, default: time) -> datetime:
    from dateutil import parser

    if text.isdigit() or not text:
        raise ValueError(text)
    numeric = _NUMERIC.search(text)
    dotted = numeric is not None and numeric[2] == "."  # Dots are only ever written day first.
    if numeric and not dotted and int(numeric[1]) != int(numeric[3]) and max(int(numeric[1]), int(numeric[3])) <= 12:
        raise BadInput(f"{numeric[0]} could be day first or month first. Write it like 2026-03-09 or 9 March.")
    base = datetime.combine(now.replace(day=1), time())
    found: datetime = parser.parse(text.upper(), default=base, dayfirst=dotted, tzinfos=_only_offsets)
    return found if re.search(r":|[ap]m\b", text) else datetime.combine(found, default, found.tzinfo)


def _only_offsets(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(name)  # An abbreviation such as CST names several zones.
    return offset


def day(when: datetime, now: datetime) -> str:
    """`3 Feb`, with the year only where it is not this one and the day is not near."""
    when = when.astimezone(now.tzinfo)
    is_clear = when.year == now.year or abs(when - now) < _NEAR
    return f"{when.day} {when:%b}" + ("" if is_clear else f" {when.year}")


def moment(when: datetime, now: datetime) -> str:
    when = when.astimezone(now.tzinfo)
    return day(when, now) + ("" if when.time() in (time(), END_OF_DAY) else f" {when:%H:%M}")


def span(seconds: float) -> str:
    """`4m`, `3h` or `2d`."""
    minutes = max(1, round(abs(seconds) / 60))
    return f"{minutes}m" if minutes < 60 else f"{minutes // 60}h" if minutes < 2880 else f"{minutes // 1440}d"
