"""One occurrence of a calendar event as an entry."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

from icalendar import Component

from loomtui.domain.records import Entry, Event
from loomtui.ingest.markup import parse_html
from loomtui.ingest.recurrence import as_list

ANSWERS = {
    "REPLY": "Answer to an invitation",
    "COUNTER": "Proposed, not agreed",
    "DECLINECOUNTER": "Proposal turned down",
    "REFRESH": "Latest version asked for",
}
_MOST_NAMES = 20
_REPEATED_TEXT = 4000  # of a description that every occurrence repeats


def event_entry(component: Component, uid: str, zone: tzinfo, *, recurring: bool, withdrawn: bool) -> Entry:
    """`withdrawn` says that the calendar as a whole is a cancellation."""
    start, end, all_day = _period(component, zone)
    attendees = as_list(component.get("ATTENDEE"))
    organizer = next(iter(as_list(component.get("ORGANIZER"))), None)
    event = Event(
        uid=uid,
        start=start,
        end=end,
        all_day=all_day,
        recurring=recurring,
        cancelled=withdrawn or field(component, "STATUS").upper() == "CANCELLED",
        sequence=sequence_of(component),
        location=field(component, "LOCATION") or None,
        organizer=organizer and address_of(organizer),
        attendees={address_of(one): str(one.params.get("PARTSTAT", "needs-action")).lower() for one in attendees},
        busy=field(component, "TRANSP").upper() != "TRANSPARENT",
    )
    title = field(component, "SUMMARY") or "(no title)"
    lines = (
        f"Cancelled: {title}" if event.cancelled else title,
        f"When: {_span(start, end, all_day)}",
        event.location and f"Where: {event.location}",
        attendees and f"With: {', '.join(map(_name, attendees[:_MOST_NAMES]))}",
        _description(component, _REPEATED_TEXT if recurring else None),
    )
    # An occurrence is known by the time that the rule gave it, which stays when it is moved.
    slot = aware(component.decoded("RECURRENCE-ID", start), zone).astimezone(UTC)
    return Entry(
        text="\n".join(str(line) for line in lines if line),
        kind="event",
        source_id=f"{uid}/{slot:%Y%m%dT%H%M%SZ}" if recurring else uid,
        thread=uid,
        author=organizer and _name(organizer),
        time=start,
        title=title,
        event=event,
    )


def task_entry(component: Component, uid: str, zone: tzinfo) -> Entry:
    status = field(component, "STATUS").upper()
    finished = "COMPLETED" in component or field(component, "PERCENT-COMPLETE") == "100"
    done = status in ("COMPLETED", "CANCELLED") or (finished and not status)
    due = f" (due {aware(component.decoded('DUE'), zone):%Y-%m-%d})" if "DUE" in component else ""
    text = f"- [{'x' if done else ' '}] {field(component, 'SUMMARY')}{due}\n{_description(component)}"
    created = aware(component.decoded("CREATED"), zone) if "CREATED" in component else None
    return Entry(text=text.strip(), kind="task", source_id=uid, thread=uid, time=created)


def journal_entry(component: Component, uid: str, zone: tzinfo) -> Entry:
    text = f"{field(component, 'SUMMARY')}\n{_description(component)}".strip() or "(no text)"
    time = aware(component.decoded("DTSTART"), zone) if "DTSTART" in component else None
    return Entry(text=text, kind="note", source_id=uid, thread=uid, time=time)


def answer_entry(component: Component, uid: str, method: str, zone: tzinfo) -> Entry:
    """What a guest says of an event. It changes nothing: only the organiser can move the event."""
    guests = as_list(component.get("ATTENDEE"))
    answered = (one for one in guests if str(one.params.get("PARTSTAT", "")).upper() not in ("", "NEEDS-ACTION"))
    guest = next(answered, guests[0] if len(guests) == 1 else None)
    title = field(component, "SUMMARY") or "(no title)"
    lines = [f"{ANSWERS[method]}: {title}"]
    if guest and method == "REPLY":
        lines.append(f"{_name(guest)}: {str(guest.params.get('PARTSTAT', 'no answer')).lower()}")
    if "DTSTART" in component:
        lines.append(f"When: {_span(*_period(component, zone))}")
    lines.append(field(component, "COMMENT"))
    id = f"{uid}/{method.lower()}/{address_of(guest) if guest else ''}"
    return Entry(text="\n".join(lines).strip(), kind="notice", source_id=id, thread=uid, title=title)


def sequence_of(component: Component) -> int:
    number = field(component, "SEQUENCE")
    return int(number) if number.isdecimal() else 0


def _period(component: Component, zone: tzinfo) -> tuple[datetime, datetime, bool]:
    """Its start, its end, and whether it takes whole days."""
    begins = component.decoded("DTSTART")
    all_day = not isinstance(begins, datetime)
    start = aware(begins, zone)
    if "DTEND" in component:
        end = aware(component.decoded("DTEND"), zone)
    else:
        end = start + component.decoded("DURATION", timedelta(days=all_day))
    return start, max(start, end), all_day


def field(component: Component, name: str) -> str:
    return str(next(iter(as_list(component.get(name))), "")).strip()


def address_of(person: Any) -> str:
    """iCloud names a person by a path and gives the address as a parameter."""
    return str(person.params.get("EMAIL") or person).strip().lower().removeprefix("mailto:")


def aware(time: object, zone: tzinfo) -> datetime:
    """A day, or a time with no zone, is meant in the user's."""
    if not isinstance(time, date):
        raise TypeError(time)  # The reader then finds and names the line.
    time = time if isinstance(time, datetime) else datetime.combine(time, datetime.min.time())
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def _name(person: Any) -> str:
    return str(person.params.get("CN") or address_of(person))


def _description(component: Component, limit: int | None = None) -> str:
    text = field(component, "DESCRIPTION")[:limit]
    return parse_html(text).text if any(tag in text for tag in ("<br", "</p>", "</a>")) else text


def _span(start: datetime, end: datetime, all_day: bool) -> str:
    def day(time: datetime) -> str:
        return f"{time:%A} {time.day} {time:%B %Y}"

    if all_day:
        last = end - timedelta(days=1)
        return f"{day(start)} to {day(last)}" if last > start else f"{day(start)}, all day"
    until = "" if end == start else f" to {end:%H:%M}" if end.date() == start.date() else f" to {day(end)}, {end:%H:%M}"
    return f"{day(start)}, {start:%H:%M}{until} {start:%Z}"
