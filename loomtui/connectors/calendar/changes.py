"""Answers invitations and creates events, and reads each back."""

from datetime import UTC, datetime, timedelta
from typing import Any

import icalendar

from loomtui.connectors.calendar.dav import Account
from loomtui.connectors.mail.compose import recipients
from loomtui.connectors.protocol import token
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.text import inert, one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.events import address_of, aware, field
from loomtui.ingest.recurrence import as_list
from loomtui.settings.settings import Settings

_ANSWERS = ("accepted", "declined", "tentative")
_UNTOLD = " This server sends no calendar mail, so {} not been told."


class Response:
    def __init__(self, account: Account, settings: Settings, action: Action, key: str) -> None:
        self._account = account
        self._me = settings.config.me
        self._uid, self._answer = str(action.payload.get("uid")), str(action.payload.get("answer"))
        if self._answer not in _ANSWERS:
            raise BadInput(f"The answer to an invitation is one of {', '.join(_ANSWERS)}.")

    def act(self) -> Receipt:
        if (event := self._account.find(self._uid)) is None:
            raise NotFound("This invitation is not in your calendar. Add it there, or answer it by mail.")
        untold = "" if self._account.tells_others else _UNTOLD.format("the organiser has")
        with event.edit_icalendar_instance() as calendar:
            if not (mine := self._mine(calendar)):
                raise NotFound("None of your addresses is invited to this event.")
            for attendee in mine:
                attendee.params["PARTSTAT"] = self._answer.upper()
                attendee.params.pop("RSVP", None)
        self._account.update(event)
        return Receipt(Outcome.UNVERIFIED, f"Saved your answer.{untold}", reference=self._uid)

    def verify(self) -> Receipt:
        event = self._account.find(self._uid)
        mine = self._mine(event.get_icalendar_instance()) if event else []
        if {str(attendee.params.get("PARTSTAT")).lower() for attendee in mine} == {self._answer}:
            return Receipt(
                Outcome.VERIFIED, f"Read the event back: you are down as {self._answer}.", reference=self._uid
            )
        if not event and self._answer == "declined":
            return Receipt(Outcome.UNVERIFIED, "The event is gone; some servers remove what you decline.")
        return Receipt(Outcome.FAILED, f"The calendar does not show you as {self._answer}.", "Approve it again.")

    def _mine(self, calendar: Any) -> list[Any]:
        attendees = (one for event in calendar.walk("VEVENT") for one in as_list(event.get("ATTENDEE")))
        return [attendee for attendee in attendees if self._me.owns(address_of(attendee))]


class Creation:
    def __init__(self, account: Account, settings: Settings, action: Action, key: str) -> None:
        self._account = account
        self._settings = settings
        self._action = action
        self._uid = f"{token(key)}@loomtui"
        dates, payload = Dates(settings.clock.zone), action.payload
        self._title = one_line(str(payload.get("title") or "")) or "(no title)"
        self._start = dates.read(payload.get("start"))
        self._end = dates.read(payload["end"]) if payload.get("end") else self._start + timedelta(hours=1)
        if self._end <= self._start:
            raise BadInput("The event must end after it starts.")

    def act(self) -> Receipt:
        guests = recipients(self._action, "attendees")
        untold = _UNTOLD.format("the guests have") if guests and not self._account.tells_others else ""
        if self._account.find(self._uid) is None:
            self._account.create(self._text(guests, self._settings.clock.now()))
        return Receipt(Outcome.UNVERIFIED, f"Created the event.{untold}", reference=self._uid)

    def verify(self) -> Receipt:
        if (found := self._account.find(self._uid)) is None:
            return Receipt(Outcome.FAILED, "The event is not in your calendar.", "Approve it again.")
        event = found.get_icalendar_component()
        start, title = aware(event.decoded("DTSTART"), self._settings.clock.zone), field(event, "SUMMARY")
        same = (start, title) == (self._start.replace(microsecond=0), self._title)
        detail = f"Read it back: {one_line(title)}, {start:%a %d %b %Y %H:%M}{'' if same else ', which differs'}."
        return Receipt(Outcome.VERIFIED if same else Outcome.UNVERIFIED, detail, reference=self._uid)

    def _text(self, guests: list[str], now: datetime) -> str:
        event = icalendar.Event()
        event.add("UID", self._uid)
        event.add("SUMMARY", self._title)
        for name, time in (("DTSTAMP", now), ("DTSTART", self._start), ("DTEND", self._end)):
            event.add(name, time.astimezone(UTC))
        if body := inert(str(self._action.payload.get("body") or "")):
            event.add("DESCRIPTION", body)
        if guests and (addresses := self._settings.config.me.addresses):
            event.add("ORGANIZER", f"mailto:{addresses[0]}")
        for guest in guests:
            event.add("ATTENDEE", f"mailto:{guest}", parameters={"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"})
        calendar = icalendar.Calendar({"PRODID": "-//loomtui//EN", "VERSION": "2.0"})
        calendar.add_component(event)
        return str(calendar.to_ical().decode())


CHANGES: dict[str, type[Response | Creation]] = {"calendar.respond": Response, "calendar.create": Creation}
