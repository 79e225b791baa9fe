"""Changes one date of an event, or all of it, in its iCalendar form. No I/O."""

from copy import deepcopy
from datetime import UTC, date, datetime, tzinfo
from typing import Any

import icalendar

from loomtui.domain.actions import Action
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.text import inert, one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.events import aware, sequence_of
from loomtui.ingest.recurrence import as_list

_RULES = ("RRULE", "RDATE", "EXDATE", "EXRULE")


def period(action: Action, zone: tzinfo) -> tuple[datetime, datetime]:
    """An event with no end takes an hour."""
    dates, payload = Dates(zone), action.payload
    start = dates.read(payload.get("start"))
    end = dates.read(payload["end"]) if payload.get("end") else datetime.fromtimestamp(start.timestamp() + 3600, zone)
    if end < start or (end == start and action.kind == "calendar.create"):
        raise BadInput("The event must end after it starts.")
    return start, end


def title_of(action: Action) -> str:
    return one_line(str(action.payload.get("title") or "")) or "(no title)"


def new_event(action: Action, uid: str, guests: list[str], organizer: str, now: datetime) -> str:
    """The text of a calendar that holds this one event."""
    return _calendar_of(_event(action, uid, guests, organizer, now))


def invitation(fields: dict[str, Any], guests: list[str], organizer: str, now: datetime) -> str:
    """What a mail carries, so that its reader's calendar can add, move or drop the event (RFC 5546)."""
    assert now.tzinfo
    event = _event(Action("mail.send", "", fields), str(fields["uid"]), guests, organizer, now)
    event.add("SEQUENCE", int(fields["sequence"]))
    if fields.get("occurrence"):
        event.add("RECURRENCE-ID", _like_start(event, Dates(now.tzinfo).read(fields["occurrence"]), now.tzinfo))
    if fields["method"] == "CANCEL":
        event.add("STATUS", "CANCELLED")
    return _calendar_of(event, METHOD=fields["method"])


def _calendar_of(event: icalendar.Event, **properties: str) -> str:
    calendar = icalendar.Calendar({"PRODID": "-//loomtui//EN", "VERSION": "2.0"} | properties)
    calendar.add_component(event)
    return str(calendar.to_ical().decode())


def _event(action: Action, uid: str, guests: list[str], organizer: str, now: datetime) -> icalendar.Event:
    assert now.tzinfo
    event = icalendar.Event()
    event.add("UID", uid)
    event.add("SUMMARY", title_of(action))
    event.add("DTSTAMP", now.astimezone(UTC))
    for name, time in zip(("DTSTART", "DTEND"), period(action, now.tzinfo), strict=True):
        event.add(name, time.date() if action.payload.get("all_day") else time.astimezone(UTC))
    for name, key in (("DESCRIPTION", "body"), ("LOCATION", "location")):
        if text := inert(str(action.payload.get(key) or "")):
            event.add(name, text)
    if guests and organizer:
        event.add("ORGANIZER", f"mailto:{organizer}")
    for guest in guests:
        event.add("ATTENDEE", f"mailto:{guest}", parameters={"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"})
    return event


def find(calendar: Any, slot: datetime | None, zone: tzinfo) -> Any:
    """The component that stands for this date alone, if there is one. With no `slot`, the event itself."""
    for event in calendar.walk("VEVENT"):
        own_slot = aware(event.decoded("RECURRENCE-ID"), zone) if "RECURRENCE-ID" in event else None
        if own_slot == slot:
            return event
    return None


def single_out(calendar: Any, slot: datetime | None, zone: tzinfo) -> Any:
    """As `find`, but a date that only the rule gives is first given a component of its own."""
    if (found := find(calendar, slot, zone)) is not None:
        return found
    series = find(calendar, None, zone)
    if series is None or slot is None or is_left_out(calendar, slot, zone):
        raise NotFound("That date is no longer in your calendar.")
    event = deepcopy(series)
    for name in _RULES:
        event.pop(name, None)
    event.add("RECURRENCE-ID", _like_start(series, slot, zone))
    set_times(event, slot, slot + series.duration, zone)
    calendar.add_component(event)
    return event


def set_times(event: Any, start: datetime, end: datetime, zone: tzinfo, *, all_day: bool | None = None) -> None:
    """`all_day` turns an event into one of whole days, or back. By default it stays as it is."""
    times: list[date] = [_like_start(event, time, zone) for time in (start, end)]
    if all_day is not None and all_day == isinstance(times[0], datetime):
        times = [time.astimezone(zone).date() if all_day else time.astimezone(UTC) for time in (start, end)]
    for name in ("DTSTART", "DTEND", "DURATION"):
        event.pop(name, None)
    event.add("DTSTART", times[0])
    if end > start:
        event.add("DTEND", times[1])


def leave_out(calendar: Any, slot: datetime, zone: tzinfo, now: datetime) -> None:
    if (own := find(calendar, slot, zone)) is not None:
        calendar.subcomponents[:] = [part for part in calendar.subcomponents if part is not own]
    if (series := find(calendar, None, zone)) is not None:
        series.add("EXDATE", _like_start(series, slot, zone))
        revise(series, now)


def is_left_out(calendar: Any, slot: datetime, zone: tzinfo) -> bool:
    if (series := find(calendar, None, zone)) is None:
        return find(calendar, slot, zone) is None
    return any(aware(one.dt, zone) == slot for line in as_list(series.get("EXDATE")) for one in line.dts)


def revise(event: Any, now: datetime) -> None:
    """Marks it as a newer version, so that it replaces the copies that guests and earlier mails hold."""
    event["SEQUENCE"] = icalendar.vInt(sequence_of(event) + 1)
    event.pop("DTSTAMP", None)
    event.add("DTSTAMP", now.astimezone(UTC))


def _like_start(event: Any, time: datetime, zone: tzinfo) -> date:
    """Servers match dates by their form, so a time is written as the event's start is: a day, floating or zoned."""
    start = event.decoded("DTSTART")
    if not isinstance(start, datetime):
        return time.astimezone(zone).date()
    return time.astimezone(start.tzinfo) if start.tzinfo else time.astimezone(zone).replace(tzinfo=None)
