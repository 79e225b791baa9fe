"""Which occurrences of a repeating event are worth a record."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from math import prod
from typing import Any

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, Component, vRecur

from loomtui.ingest.problems import Unreadable

REACH = timedelta(days=366)  # either side of today
FIRST = 100  # from the start of a series, however long ago


def occurrences(series: list[Component], calendar_zone: str | None, now: datetime) -> Iterator[Component]:
    """`series` is every component with one UID: the rule, and its moved or cancelled occurrences. May repeat one."""
    calendar = Calendar()
    if calendar_zone:
        calendar["X-WR-TIMEZONE"] = calendar_zone
    for component in series:
        for rule in as_list(component.get("RRULE")):
            _check(rule, component.decoded("DTSTART"), now)
            _include_last_day(rule, component.decoded("DTSTART"))
        calendar.add_component(component)
    query = recurring_ical_events.of(calendar)
    number = 0
    for number, occurrence in enumerate(islice(query.all(), FIRST), 1):
        if number > 1 and _day(occurrence.decoded("DTSTART")) > (now + REACH).date():
            return
        yield occurrence
    if number == 0 and not any("EXDATE" in component for component in series):
        yield series[0]  # Its rule ends before it starts, but the start itself always counts.
    if number == FIRST:
        yield from query.between(now - REACH, now + REACH)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _day(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when


def _include_last_day(rule: vRecur, start: date) -> None:
    """The library takes a bare date in UNTIL for the midnight that starts it. People mean the whole day."""
    last = next(iter(rule.get("UNTIL", ())), None)
    if isinstance(start, datetime) and isinstance(last, date) and not isinstance(last, datetime):
        end = datetime.combine(min(last, date(9000, 1, 1)), time(23, 59, 59), start.tzinfo)
        rule["UNTIL"] = [end.astimezone(UTC) if start.tzinfo else end]


def _check(rule: object, start: date, now: datetime) -> None:
    """Refuses the rules that would keep the library counting for minutes."""
    if not isinstance(rule, vRecur) or "FREQ" not in rule or min(rule.get("INTERVAL", [1])) < 1:
        raise Unreadable("has a repeat rule that cannot be read")
    frequency = rule["FREQ"][0]
    per_day = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if frequency in ("SECONDLY", "MINUTELY", "HOURLY") or per_day > 4:
        raise Unreadable("repeats more often than the limit of four times a day")
    if frequency != "YEARLY" and start.year < now.year - 100:
        raise Unreadable("has repeated for more than the limit of 100 years")
    # A rule such as "every 30 February" is tried until the year 9999, so try it first from just before then.
    endless = vRecur({part: value for part, value in rule.items() if part.startswith(("BY", "FREQ", "INTERVAL"))})
    twin = next(year for year in range(9940, 9970) if monthrange(year, 2) == monthrange(start.year, 2))
    late = datetime.combine(_day(start).replace(year=twin), datetime.min.time())
    text = endless.to_ical().decode()  # type: ignore[no-untyped-call]
    if next(iter(rrulestr(text, dtstart=late)), None) is None:
        raise Unreadable("has a repeat rule that never comes true")
