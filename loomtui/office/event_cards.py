"""The cards that add, move and cancel events, whether the user or a model asks for them. For use inside a read."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from loomtui.actions.gate import Router
from loomtui.domain import letters
from loomtui.domain.actions import Action
from loomtui.domain.agenda import Appointment, Calendar, midnight, span_words
from loomtui.domain.cards import Choice, Proposal
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.text import one_line
from loomtui.memory import agenda
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import records
from loomtui.store.db import Db

_OWN = "calendar"  # the target of a change that reaches nobody else
_USUAL_LENGTH = timedelta(hours=1)
_NO_CALENDAR = (
    "No calendar can be written to. Connect one by CalDAV, and trust it to `ask`: `loomtui connect` shows how."
)


def calendars(db: Db, router: Router) -> list[Calendar]:
    """Those that can take a new event. Their names are known once their connector has been synced."""
    found = []
    for connector, cursor in router.gate.connectors.cursors(db, "calendar.create").items():
        if not router.gate.refusal(db, Action("calendar.create", _OWN, connector=connector)):
            found += [Calendar(name, connector) for name in cursor.get("calendars") or [""]]
    return found


@dataclass(frozen=True, slots=True)
class EventCards:
    db: Db
    router: Router
    me: MeConfig
    asker: str = "You"
    hidden: Callable[[Db, Iterable[str]], set[str]] = lambda db, ids: set()  # the events that the asker may not see

    def add(
        self,
        title: str,
        start: datetime,
        end: datetime | None = None,
        *,
        guests: Sequence[str] = (),
        location: str = "",
        calendar: str | None = None,
    ) -> Proposal:
        """An event from midnight to midnight takes whole days."""
        if not (title := one_line(title)):
            raise BadInput("An event needs a title.")
        end = end or start + (timedelta(days=1) if start == midnight(start) else _USUAL_LENGTH)
        invited = [address for address in letters.addresses(guests) if not self.me.owns(address)]
        payload = {"title": title, **_times(start, end), "attendees": invited, "location": one_line(location)}
        proposal = self._proposal(f"Add {title}", start, end)
        choices = [
            Choice(
                one.label, Action("calendar.create", _target(invited), payload | {"calendar": one.name}, one.connector)
            )
            for one in self._calendars_called(calendar)
        ]
        if not choices:
            return _as_file(proposal, payload)
        return _offering(proposal, choices)

    def move(self, id: str, start: datetime, end: datetime | None = None) -> Proposal:
        """It keeps its length unless `end` is given. Given only a day, it keeps its hour too."""
        event = agenda.get(self.db, id)
        if start == midnight(start) and not event.all_day and end is None:
            start = datetime.combine(start, event.start.timetz())
        elif event.all_day and start != midnight(start):
            end = end or start + _USUAL_LENGTH
        end = end or start + (event.end - event.start)
        if (start, end) == (event.start, event.end):
            raise BadInput(f"“{event.title}” is at that time already.")
        payload = self._naming(event) | _times(start, end, may_be_instant=True)
        proposal = self._proposal(f"Move {event.title}", start, end, event)
        moving = self._bound("calendar.move", _target(self._guests(event)), payload, event)
        if self._organises(event):
            if moving:
                return replace(proposal, action=moving)
            # A file that gives one date of a series under its id would replace the series.
            if event.recurring:
                raise Refused(_NO_CALENDAR)
            return _as_file(proposal, payload)
        when = span_words(start, end, self.db.now, all_day=event.all_day)
        asking = self._mail(event, f"Could we move “{event.title}” from {event.when(self.db.now)} to {when}?")
        choices = [Choice("Move it in my calendar only", moving)] if moving else []
        proposal = replace(proposal, why=f"{proposal.why} Only {event.organizer} can move it for everyone.")
        return _offering(proposal, [*choices, Choice(f"Ask {event.organizer} to move it", asking)])

    def cancel(self, id: str, *, series: bool = False) -> Proposal:
        """Someone else's meeting is declined. Of a series, only this date goes unless `series` is set."""
        event = agenda.get(self.db, id)
        payload = self._naming(event)
        if series and event.recurring:
            payload |= {"occurrence": "", "series": True}
        proposal = self._proposal(f"Cancel {event.title}", event.start, event.end, event, clashes=False)
        if self._organises(event) or event.response is None:
            action = self._bound("calendar.cancel", _target(self._guests(event)), payload, event)
        else:
            proposal = replace(proposal, title=f"Decline {proposal.title.removeprefix('Cancel ')}")
            action = self._bound("calendar.respond", event.organizer or "", payload | {"answer": "declined"}, event)
            action = action or self._mail(event, f"I cannot make “{event.title}” on {event.when(self.db.now)}.")
        if action is None:
            raise Refused(_NO_CALENDAR)
        return replace(proposal, action=action)

    def _proposal(
        self, what: str, start: datetime, end: datetime, event: Appointment | None = None, *, clashes: bool = True
    ) -> Proposal:
        now, all_day = self.db.now, _whole_days(start, end)
        why, evidence = f"{self.asker} asked for this.", [event.id] if event else []
        if clashes and not all_day:
            others = [one for one in agenda.between(self.db, start, end) if one.busy and one.id not in evidence]
            hidden = self.hidden(self.db, [one.id for one in others])
            for other in others[:3]:
                named = "another event" if other.id in hidden else f"“{one_line(other.title, 80)}” ({other.hours})"
                why += f" It clashes with {named}."
                evidence += [] if other.id in hidden else [other.id]
            why += "" if others else " You are free then."
        if end < now:
            why += " That time has passed."
        return Proposal(
            type="event",
            cause=f"event {secrets.token_hex(8)}",  # Asking again makes a new card, whatever became of the last.
            title=f"{what} ({span_words(start, end, now, all_day=all_day)})",
            why=why,
            evidence=tuple(evidence),
            priority=1,
        )

    def _calendars_called(self, name: str | None) -> list[Calendar]:
        every = calendars(self.db, self.router)
        if not name:
            return every
        wanted = name.casefold()
        if found := [one for one in every if wanted in map(str.casefold, (one.name, one.connector, one.label))]:
            return found
        known = f"There is: {', '.join(one.label for one in every)}." if every else _NO_CALENDAR
        raise BadInput(f"There is no calendar called {one_line(name, 60)}. {known}")

    def _organises(self, event: Appointment) -> bool:
        return event.organizer is None or self.me.owns(event.organizer)

    def _guests(self, event: Appointment) -> list[str]:
        """Those whom a change by the user reaches."""
        return [one for one in event.attendees if not self.me.owns(one)] if self._organises(event) else []

    def _naming(self, event: Appointment) -> dict[str, object]:
        occurrence = ""
        if event.recurring:
            slot = (records.get(self.db, event.id).source_id or "").rpartition("/")[2]
            occurrence = datetime.strptime(slot, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC).isoformat()
        return {
            "uid": event.uid,
            "title": event.title,
            "location": event.location,
            "was": event.start.isoformat(),
            "end": event.end.isoformat(),
            "all_day": event.all_day,
            "occurrence": occurrence,
            "attendees": self._guests(event),
        }

    def _bound(self, kind: str, target: str, payload: dict[str, object], event: Appointment) -> Action | None:
        """None for an event in a calendar that is only read, even if another calendar can be written to."""
        source = records.get(self.db, event.id).source
        action = self.router.through_connector(self.db, Action(kind, target, payload), source)
        elsewhere = action and source.startswith(agenda.CALENDAR) and source != f"{agenda.CALENDAR}{action.connector}"
        return None if elsewhere else action

    def _mail(self, event: Appointment, words: str) -> Action:
        body = f"Hello,\n\n{words}\n\n{self.me.name}".rstrip()
        return self.router.mail(self.db, event.organizer or "", {"subject": f"Re: {event.title}", "body": body})


def _times(start: datetime, end: datetime, *, may_be_instant: bool = False) -> dict[str, object]:
    if end < start or (end == start and not may_be_instant):
        raise BadInput("The event must end after it starts.")
    return {"start": start.isoformat(), "end": end.isoformat(), "all_day": _whole_days(start, end)}


def _whole_days(start: datetime, end: datetime) -> bool:
    return start == midnight(start) and end == midnight(end) and end > start


def _target(guests: list[str]) -> str:
    return guests[0] if guests else _OWN


def _offering(proposal: Proposal, choices: list[Choice]) -> Proposal:
    if len(choices) == 1:
        return replace(proposal, action=choices[0].action)
    return replace(proposal, choices=tuple(choices))


def _as_file(proposal: Proposal, payload: dict[str, object]) -> Proposal:
    return replace(proposal, action=Action("calendar.file", _OWN, payload), why=f"{proposal.why}\n{_NO_CALENDAR}")
