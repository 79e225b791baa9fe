"""Works the agenda out from event records. For use inside a read.

One date of an event may be known from several places: an invitation in the mail, an update to it, and the calendar
itself. The highest sequence number is the organiser's latest word. Among equals, a calendar outranks a mail, since
that is where the user answers.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from loomtui.domain.agenda import Appointment, Gap, WorkingHours, gaps, with_clashes, working_spans
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.records import Event, Record
from loomtui.memory import moved_series
from loomtui.store import events, records
from loomtui.store.db import Db

CALENDAR = "calendar:"  # how the name of a calendar connector's source begins
_OFFERED = timedelta(days=14)


def between(db: Db, start: datetime, end: datetime) -> list[Appointment]:
    """In order of time, less what is declined or cancelled."""
    inside = _touching(db, start, end)
    if not inside:
        return []
    # What one of them clashes with may lie outside the span.
    timed = [one for one in inside if not one.all_day]
    earliest, latest = min([start, *(one.start for one in timed)]), max([end, *(one.end for one in timed)])
    around = inside if (earliest, latest) == (start, end) else _touching(db, earliest, latest)
    wanted = {one.id for one in inside}
    return [one for one in with_clashes(around) if one.id in wanted]


def free(db: Db, start: datetime, end: datetime, minutes: int, hours: WorkingHours | None = None) -> list[Gap]:
    """The gaps of at least `minutes`. With `hours`, only those in working hours."""
    booked = _touching(db, start, end)
    spans = working_spans(hours, start, end) if hours else [Gap(start, end)]
    return [gap for span in spans for gap in gaps(booked, span.start, span.end, timedelta(minutes=minutes))]


def to_offer(db: Db, hours: WorkingHours) -> list[Gap] | None:
    """The free times of the next two weeks, from the next full hour on. None if no calendar is known."""
    start = db.now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    if not events.any_since(db, start - _OFFERED):
        return None
    return free(db, start, start + _OFFERED, 30, hours)


def get(db: Db, id: str) -> Appointment:
    """The event as it now stands, by the id of any version of it."""
    record = records.get(db, id)
    if record.event is None:
        raise BadInput(f"{id} is not an event. `loomtui agenda` lists them.")
    for current in standing(db, [record]):
        same = (one for one in between(db, current.start, current.end + timedelta(seconds=1)) if one.id == current.id)
        return next(same, current)
    raise NotFound(f"“{record.title}” has been cancelled or declined.")


def standing(db: Db, dates: Iterable[Record]) -> list[Appointment]:
    """What has become of these dates, each once and in order of time. Clashes are not filled in."""
    dates = [record for record in dates if record.event]
    history: defaultdict[str | None, list[Record]] = defaultdict(list)
    for record in events.versions(db, dates):
        history[record.source_id].append(record)
    series = {uid: moved_series.of(db, uid) for uid in {_event(one).uid for one in dates if _event(one).recurring}}
    found = []
    for name, uid in {record.source_id: _event(record).uid for record in dates}.items():
        of_series = history[uid] if name != uid else []
        moved = series.get(uid) or moved_series.MovedSeries()
        if name not in moved.replaced and (appointment := _settled(db, history[name], of_series)):
            found.append(replace(appointment, moved_from=appointment.moved_from or moved.moved_from.get(name)))
    return sorted(found, key=lambda one: (one.start, one.end, one.title))


def once_each(appointments: Iterable[Appointment]) -> list[Appointment]:
    """Of a series, only the first of its dates."""
    first: dict[str, Appointment] = {}
    for one in appointments:
        first.setdefault(one.uid, one)
    return list(first.values())


def moved_since(db: Db, time: datetime) -> list[Appointment]:
    """The events that were moved after `time`. A series that moved as a whole is there once."""
    arrived = events.changed_since(db, time)
    ids = {record.id for record in arrived}
    return once_each(one for one in standing(db, arrived) if one.moved_from and one.id in ids)


def _touching(db: Db, start: datetime, end: datetime) -> list[Appointment]:
    current = standing(db, events.touching(db, start, end))
    return [one for one in current if one.start < end and (one.end > start or one.start >= start)]


def _settled(db: Db, versions: list[Record], of_series: list[Record]) -> Appointment | None:
    live = [record for record in versions if not record.retired]
    if not live:
        return None
    record = max(live, key=_authority)
    event = _with_answer(_event(record), live)
    if event.cancelled or event.response == "declined" or _series_is_off(record, of_series):
        return None
    start = record.when
    earlier = [one.when for one in versions if one.when != start and _event(one).sequence <= event.sequence]
    return Appointment(
        id=record.id,
        title=record.title or "(no title)",
        start=start,
        end=db.time(event.end.timestamp()) if event.end else start,
        response=event.response,
        all_day=event.all_day,
        busy=event.busy,
        recurring=event.recurring,
        location=event.location,
        organizer=event.organizer,
        attendees=tuple(event.attendees),
        moved_from=earlier[-1] if earlier else None,
        uid=event.uid,
    )


def _authority(record: Record) -> tuple[int, bool, bool, int]:
    event = _event(record)
    return event.sequence, event.cancelled, record.source.startswith(CALENDAR), int(record.id[1:])


def _with_answer(event: Event, live: list[Record]) -> Event:
    """An invitation that is read after its answer does not take the answer back."""
    if event.response != "needs-action":
        return event
    for other in map(_event, reversed(live)):
        if other.sequence == event.sequence and other.response not in (None, "needs-action"):
            return replace(event, response=other.response)
    return event


def _series_is_off(record: Record, of_series: list[Record]) -> bool:
    """A mail that cancels a whole series often gives only its first date."""
    for notice in of_series:
        said = _event(notice)
        later = said.sequence >= _event(record).sequence and notice.source != record.source
        if said.cancelled and later and not notice.retired:
            return True
    return False


def _event(record: Record) -> Event:
    assert record.event
    return record.event
