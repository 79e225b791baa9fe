"""The agenda: what is in the user's calendars, what clashes, and which times are free."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from loomtui.domain.errors import BadInput
from loomtui.domain.times import day

_LONGEST_SPAN = timedelta(days=3660)
_UNSETTLED = {"needs-action": "not answered", "tentative": "maybe"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Appointment:
    """One date of an event, as the newest word from any source has it."""

    id: str  # of its record
    title: str
    start: datetime
    end: datetime
    response: str | None = None  # the user's answer; none if they are not a guest
    clashes: tuple[str, ...] = ()  # the ids of those that it overlaps
    all_day: bool = False
    busy: bool = True
    recurring: bool = False
    location: str | None = None
    organizer: str | None = None
    attendees: tuple[str, ...] = ()
    moved_from: datetime | None = None  # when it was to start before it was last moved
    uid: str = ""  # the same for every date of a series

    @property
    def hours(self) -> str:
        """`14:00-15:00`, or `all day`."""
        if self.all_day:
            return "all day"
        return f"{self.start:%H:%M}" if self.end == self.start else f"{self.start:%H:%M}-{self.end:%H:%M}"

    def when(self, now: datetime) -> str:
        return span_words(self.start, self.end, now, all_day=self.all_day)

    def remarks(self, now: datetime, titles: Mapping[str, str]) -> list[str]:
        """What is out of the ordinary about it. `titles` names other events by their ids."""
        found = []
        if self.clashes:
            found.append("clashes with " + " and ".join(titles.get(id, "another event") for id in self.clashes))
        if self.moved_from:
            found.append(f"moved from {start_words(self.moved_from, now, all_day=self.all_day)}")
        if self.response in _UNSETTLED:
            found.append(_UNSETTLED[self.response])
        return found


@dataclass(frozen=True, slots=True)
class Calendar:
    """One that can be written to. Until its connector has been synced, its name is not known."""

    name: str
    connector: str

    @property
    def label(self) -> str:
        return self.name or self.connector


@dataclass(frozen=True, slots=True)
class Gap:
    start: datetime
    end: datetime


@dataclass(frozen=True, slots=True)
class WorkingHours:
    start: time
    end: time
    days: frozenset[int]  # Monday is 0

    def touch(self, start: datetime, end: datetime) -> bool:
        return any(working_spans(self, start, end))


def check_span(start: datetime, end: datetime) -> None:
    if end <= start:
        raise BadInput("The end must come after the start.")
    if end - start > _LONGEST_SPAN:
        raise BadInput("The agenda gives at most ten years at a time.")


def midnight(when: datetime) -> datetime:
    """The start of its day."""
    return datetime.combine(when, time(), when.tzinfo)


def weekday(when: datetime, now: datetime) -> str:
    """`Wed 4 Mar`."""
    return f"{when.astimezone(now.tzinfo):%a} {day(when, now)}"


def start_words(start: datetime, now: datetime, *, all_day: bool = False) -> str:
    """`Wed 4 Mar 14:00`."""
    return weekday(start, now) + ("" if all_day else f" {start.astimezone(now.tzinfo):%H:%M}")


def span_words(start: datetime, end: datetime, now: datetime, *, all_day: bool = False) -> str:
    """`Wed 4 Mar 14:00-15:00`. It names the last day too, where that is another."""
    start, end = start.astimezone(now.tzinfo), end.astimezone(now.tzinfo)
    begins = start_words(start, now, all_day=all_day)
    if all_day:
        last = end - timedelta(days=1)
        return f"{begins} to {weekday(last, now)}" if last > start else f"{begins}, all day"
    if end == start:
        return begins
    return f"{begins}-{end:%H:%M}" if end.date() == start.date() else f"{begins} to {start_words(end, now)}"


def with_clashes(appointments: Sequence[Appointment]) -> list[Appointment]:
    """They must be in order of their start. A whole day, such as a trip, clashes with nothing that it holds."""
    clashes: dict[str, list[str]] = {one.id: [] for one in appointments}
    running: list[Appointment] = []
    for one in appointments:
        if one.all_day or not one.busy or one.end == one.start:
            continue
        running = [other for other in running if other.end > one.start]
        for other in running:
            clashes[one.id].append(other.id)
            clashes[other.id].append(one.id)
        running.append(one)
    return [replace(one, clashes=tuple(clashes[one.id])) for one in appointments]


def gaps(appointments: Sequence[Appointment], start: datetime, end: datetime, shortest: timedelta) -> list[Gap]:
    """The free times between `start` and `end`. The appointments must be in order of their start."""
    found, free_from = [], start
    for one in appointments:
        if one.busy and one.start < end and one.end > max(free_from, one.start):
            found.append(Gap(free_from, one.start))
            free_from = one.end
    found.append(Gap(free_from, end))
    return [gap for gap in found if gap.end > gap.start and gap.end - gap.start >= shortest]


def working_spans(hours: WorkingHours, start: datetime, end: datetime) -> Iterator[Gap]:
    """The parts of a span that lie in working hours."""
    for number in range(start.toordinal(), end.toordinal() + 1):
        today = date.fromordinal(number)
        opens = max(start, datetime.combine(today, hours.start, start.tzinfo))
        closes = min(end, datetime.combine(today, hours.end, start.tzinfo))
        if today.weekday() in hours.days and opens < closes:
            yield Gap(opens, closes)
