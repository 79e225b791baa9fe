"""Answers invitations, creates, moves and cancels events, and reads each change back."""

from datetime import datetime
from typing import Any

from loomtui.connectors.calendar import occurrences
from loomtui.connectors.calendar.dav import Account
from loomtui.connectors.mail.compose import recipients
from loomtui.connectors.protocol import token
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.text import one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.events import address_of, aware, field
from loomtui.ingest.recurrence import as_list
from loomtui.settings.settings import Settings

_ANSWERS = ("accepted", "declined", "tentative")
_AGAIN = "Approve it again."


class Change:
    """The payload names its event by `uid`, and one date of a series by `occurrence`: the time that the rule gave."""

    def __init__(self, account: Account, settings: Settings, action: Action, key: str) -> None:
        self._account = account
        self._action = action
        self._me = settings.config.me
        self._zone = settings.clock.zone
        self._now = settings.clock.now()
        self._key = key
        self._uid = str(action.payload.get("uid"))
        self._slot = self._time("occurrence")

    def act(self) -> Receipt:
        raise NotImplementedError

    def verify(self) -> Receipt:
        raise NotImplementedError

    def _time(self, name: str) -> datetime | None:
        written = self._action.payload.get(name)
        return Dates(self._zone).read(written) if written else None

    def _stored(self) -> Any:
        if (event := self._account.find(self._uid)) is None:
            raise NotFound("This event is not in your calendar.")
        return event

    def _done(self, what: str, whom: str = "") -> Receipt:
        whom = whom or ("the guests have" if self._action.payload.get("attendees") else "")
        if whom and not self._account.tells_others:
            what += f" This server sends no calendar mail, so {whom} not been told."
        return Receipt(Outcome.UNVERIFIED, what, reference=self._uid)

    def _read_back(self, event: Any) -> Receipt:
        start, title = aware(event.decoded("DTSTART"), self._zone), field(event, "SUMMARY")
        same = start == occurrences.period(self._action, self._zone)[0].replace(microsecond=0)
        detail = f"Read it back: {one_line(title)}, {start:%a %d %b %Y %H:%M}{'' if same else ', which differs'}."
        return Receipt(Outcome.VERIFIED if same else Outcome.UNVERIFIED, detail, reference=self._uid)


class Response(Change):
    @property
    def _answer(self) -> str:
        if (answer := str(self._action.payload.get("answer"))) not in _ANSWERS:
            raise BadInput(f"The answer to an invitation is one of {', '.join(_ANSWERS)}.")
        return answer

    def act(self) -> Receipt:
        answer = self._answer
        if (event := self._account.find(self._uid)) is None:
            raise NotFound("This invitation is not in your calendar. Add it there, or answer it by mail.")
        with event.edit_icalendar_instance() as calendar:
            if self._slot:
                occurrences.single_out(calendar, self._slot, self._zone)
            if not (mine := self._mine(calendar)):
                raise NotFound("None of your addresses is invited to this event.")
            for attendee in mine:
                attendee.params["PARTSTAT"] = answer.upper()
                attendee.params.pop("RSVP", None)
        self._account.update(event)
        return self._done("Saved your answer.", "the organiser has")

    def verify(self) -> Receipt:
        event = self._account.find(self._uid)
        mine = self._mine(event.get_icalendar_instance()) if event else []
        if {str(attendee.params.get("PARTSTAT")).lower() for attendee in mine} == {self._answer}:
            detail = f"Read the event back: you are down as {self._answer}."
            return Receipt(Outcome.VERIFIED, detail, reference=self._uid)
        if not event and self._answer == "declined":
            return Receipt(Outcome.UNVERIFIED, "The event is gone; some servers remove what you decline.")
        return Receipt(Outcome.FAILED, f"The calendar does not show you as {self._answer}.", _AGAIN)

    def _mine(self, calendar: Any) -> list[Any]:
        events = [occurrences.find(calendar, self._slot, self._zone)] if self._slot else calendar.walk("VEVENT")
        attendees = (one for event in events if event for one in as_list(event.get("ATTENDEE")))
        return [attendee for attendee in attendees if self._me.owns(address_of(attendee))]


class Creation(Change):
    def __init__(self, account: Account, settings: Settings, action: Action, key: str) -> None:
        super().__init__(account, settings, action, key)
        self._uid = f"{token(key)}@loomtui"

    def act(self) -> Receipt:
        guests, organizer = recipients(self._action, "attendees"), next(iter(self._me.addresses), "")
        text = occurrences.new_event(self._action, self._uid, guests, organizer, self._now)
        if self._account.find(self._uid) is None:
            self._account.create(text, self._action.payload.get("calendar"))
        return self._done("Created the event.")

    def verify(self) -> Receipt:
        if (found := self._account.find(self._uid)) is None:
            return Receipt(Outcome.FAILED, "The event is not in your calendar.", _AGAIN)
        return self._read_back(found.get_icalendar_component())


class Move(Change):
    def act(self) -> Receipt:
        start, end = occurrences.period(self._action, self._zone)
        stored = self._stored()
        with stored.edit_icalendar_instance() as calendar:
            event = occurrences.single_out(calendar, self._slot, self._zone)
            if "RRULE" in event:
                raise Refused("This event now repeats. Choose the date that is to move.")
            if aware(event.decoded("DTSTART"), self._zone) not in (start, self._time("was")):
                raise Refused("Someone has moved this event meanwhile. Look at the agenda again.")
            occurrences.set_times(event, start, end, self._zone, all_day=bool(self._action.payload.get("all_day")))
            organizer = next(iter(as_list(event.get("ORGANIZER"))), None)
            # Only the organiser may raise the sequence number.
            if organizer is None or self._me.owns(address_of(organizer)):
                occurrences.revise(event, self._now)
        self._account.update(stored)
        return self._done("Moved the event.")

    def verify(self) -> Receipt:
        event = occurrences.find(self._stored().get_icalendar_instance(), self._slot, self._zone)
        if event is None or (found := self._read_back(event)).outcome is not Outcome.VERIFIED:
            return Receipt(Outcome.FAILED, "The calendar does not show it at the new time.", _AGAIN)
        return found


class Cancellation(Change):
    def act(self) -> Receipt:
        stored = self._stored()
        if self._slot and occurrences.find(stored.get_icalendar_instance(), None, self._zone) is not None:
            with stored.edit_icalendar_instance() as calendar:
                occurrences.leave_out(calendar, self._slot, self._zone, self._now)
            self._account.update(stored)
        elif self._slot and len(stored.get_icalendar_instance().walk("VEVENT")) > 1:
            raise Refused("Your calendar holds only single dates of this series, so cancel it there.")
        else:
            self._account.delete(stored)
        return self._done("Cancelled it.")

    def verify(self) -> Receipt:
        stored = self._account.find(self._uid)
        if stored is None or (
            self._slot and occurrences.is_left_out(stored.get_icalendar_instance(), self._slot, self._zone)
        ):
            return Receipt(Outcome.VERIFIED, "It is no longer in your calendar.", reference=self._uid)
        return Receipt(Outcome.FAILED, "It is still in your calendar.", _AGAIN)


CHANGES: dict[str, type[Change]] = {
    "calendar.respond": Response,
    "calendar.create": Creation,
    "calendar.move": Move,
    "calendar.cancel": Cancellation,
}
