"""Asks what an event is to become, and then shows the card that will do it."""

from datetime import datetime, timedelta

from textual.widget import Widget

from loomtui.domain.agenda import Appointment, midnight, span_words
from loomtui.domain.cards import Card
from loomtui.domain.errors import BadInput
from loomtui.domain.times import parse_end, parse_start
from loomtui.loom import Loom
from loomtui.tui.mail.fields import AddressCompleter
from loomtui.tui.widgets.dialogs import Choose
from loomtui.tui.widgets.form import Field, Form
from loomtui.tui.widgets.messages import ItemRequested


async def add_event(widget: Widget, loom: Loom, start: datetime | None = None, guests: str = "") -> None:
    fields = {
        "title": Field("What"),
        "start": Field("Starts", _typed(start) if start else "", "fri 9am, 9 March 14:00, or a day alone"),
        "end": Field("Ends", "", "15:30, or 45m; an hour if left empty"),
        "guests": Field("With", guests, "names or addresses; Tab completes them", AddressCompleter(loom)),
        "location": Field("Where"),
    }

    async def submit() -> Card:
        times = _period(loom, fields, None)
        invited, location = [fields["guests"].value], fields["location"].value
        return await loom.agenda.add(fields["title"].value, *times, guests=invited, location=location)

    _show(widget, await widget.app.push_screen_wait(Form("New event", fields, submit)))


async def move_event(widget: Widget, loom: Loom, event: Appointment) -> None:
    fields = {
        "start": Field("Starts", "", "4pm keeps its day, and thu keeps its hour"),
        "end": Field("Ends", "", "it keeps its length if left empty"),
    }

    async def submit() -> Card:
        return await loom.agenda.move(event.id, *_period(loom, fields, event.start))

    now = loom.settings.clock.now()
    since = max(midnight(event.start), now.replace(second=0))
    minutes = (event.end - event.start) // timedelta(minutes=1)
    gaps = await loom.agenda.free(since, since + timedelta(days=7), max(minutes, 15), working_hours=True)
    free = "".join(f"\nFree {span_words(gap.start, gap.end, now)}" for gap in gaps[:5])
    note = f"Now {event.when(now)}" + (", and only this date moves" if event.recurring else "") + free
    _show(widget, await widget.app.push_screen_wait(Form(f"Move {event.title}", fields, submit, note)))


async def cancel_event(widget: Widget, loom: Loom, event: Appointment) -> None:
    which: str | None = "one"
    if event.recurring:
        choices = {"one": f"Only {event.when(loom.settings.clock.now())}", "series": "Every date"}
        which = await widget.app.push_screen_wait(Choose(f"Cancel {event.title}", choices))
    if which:
        _show(widget, await loom.agenda.cancel(event.id, series=which == "series"))


def _period(loom: Loom, fields: dict[str, Field], was: datetime | None) -> tuple[datetime, datetime | None]:
    if not fields["start"].value:
        raise BadInput("Say when it starts.")
    now = loom.settings.clock.now()
    start = parse_start(fields["start"].value, now, was)
    return start, parse_end(fields["end"].value, start, now) if fields["end"].value else None


def _typed(when: datetime) -> str:
    return f"{when.day} {when:%b %Y %H:%M}"


def _show(widget: Widget, card: Card | None) -> None:
    if card:
        widget.app.post_message(ItemRequested(card.id))
