"""The agenda, free times, and proposing changes to the calendar."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta

from loomtui.actions.gate import Router
from loomtui.domain.agenda import Appointment, Gap, check_span, midnight, span_words
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.context import fenced
from loomtui.domain.errors import BadInput
from loomtui.domain.guests import Scope
from loomtui.domain.times import parse_end, parse_start
from loomtui.memory import agenda
from loomtui.office.event_cards import EventCards
from loomtui.operations.cards import card_words, put_before_user
from loomtui.operations.operation import Arguments, Id, When, listed, operation, time_of
from loomtui.run.run import Run
from loomtui.store.db import Db


class Span(Arguments):
    start: When | None = None
    end: When | None = None


def _span(run: Run, args: Span) -> tuple[datetime, datetime]:
    """With no end, a start means the rest of its day. With neither, the week ahead."""
    now = run.settings.clock.now()
    start = time_of(run, args.start) or now
    usual_end = midnight(start) + timedelta(days=1 if args.start else 7)
    end = parse_end(args.end, start, now) if args.end else usual_end
    check_span(start, end)
    return start, end


def _agenda_words(events: list[Appointment], now: datetime) -> str:
    def line(event: Appointment) -> str:
        labels = [event.when(now), *event.remarks(now, {id: id for id in event.clashes})]
        said = " | ".join(filter(None, [event.title, event.location, ", ".join(event.attendees[:8])]))
        return f"[{event.id}] ({', '.join(labels)}) {fenced(said, 300)}"

    return listed(map(line, events), "Nothing is in the calendar then.")


@operation("agenda", Scope.READ, words=_agenda_words, rank=4)
async def events(run: Run, args: Span) -> list[Appointment]:
    """The user's calendar between two times, with clashes. Declined events are left out."""
    found = await run.memory.listing(agenda.between, *_span(run, args))
    shown = {event.id for event in found}
    return [replace(event, clashes=tuple(id for id in event.clashes if id in shown)) for event in found]


class Free(Span):
    minutes: Annotated[int, Meta(description="The shortest gap", ge=1, le=10_080)] = 30
    any_hour: Annotated[bool, Meta(description="Also outside working hours")] = False


def _free_words(gaps: list[Gap], now: datetime) -> str:
    return listed((f"Free {span_words(gap.start, gap.end, now)}" for gap in gaps), "No free time then.")


@operation("free_times", Scope.READ, words=_free_words, rank=12)
async def free_times(run: Run, args: Free) -> list[Gap]:
    """When the user is free. Call this before you offer anyone a time."""
    start, end = _span(run, args)
    # Whoever asks about one evening or one Saturday means it.
    hours = run.settings.config.me.hours
    outside = end - start <= timedelta(days=1) and not hours.touch(start, end)
    return await run.memory.free_times(start, end, args.minutes, None if args.any_hour or outside else hours)


class Change(Arguments):
    change: Literal["add", "move", "cancel"] = "add"
    id: Annotated[Id, Meta(description="To move or cancel: the event's id, from `agenda`")] = ""
    title: Annotated[str, Meta(max_length=500)] = ""
    start: When | None = None
    end: When | None = None
    guests: Annotated[tuple[str, ...], Meta(description="Addresses", max_length=100)] = ()
    location: Annotated[str, Meta(max_length=500)] = ""
    calendar: Annotated[str, Meta(max_length=200)] = ""
    series: Annotated[bool, Meta(description="Cancel every date of a repeating event")] = False


@operation("event_propose", Scope.PROPOSE, words=card_words, rank=9)
async def propose(run: Run, args: Change) -> Card:
    """Add, move or cancel a calendar event. Nothing changes unless the user approves."""
    now = run.settings.clock.now()
    if args.change != "add":
        if not args.id:
            raise BadInput("Give the event's `id`. `agenda` lists them.")
        await run.memory.read(args.id)

    def proposal(db: Db, router: Router) -> Proposal:
        asker = run.caller.name if run.caller.guest else "You"
        cards = EventCards(db, router, run.settings.config.me, asker, run.memory.hidden_ids)
        event = agenda.get(db, args.id) if args.change != "add" else None
        if event and run.memory.hidden_ids(db, [event.id]):
            raise BadInput("That event has changed. `agenda` lists what is on now.")
        if args.change == "cancel":
            return cards.cancel(args.id, series=args.series)
        if not args.start:
            raise BadInput("Give its `start`.")
        start = parse_start(args.start, now, event.start if event else None)
        end = parse_end(args.end, start, now) if args.end else None
        if event:
            return cards.move(args.id, start, end)
        return cards.add(args.title, start, end, guests=args.guests, location=args.location, calendar=args.calendar)

    return await put_before_user(run, await run.desk.prepare(proposal))
