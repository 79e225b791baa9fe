from datetime import datetime, timedelta

import click

from loomtui.cli.frame import span_options, with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.agenda import Appointment, midnight, weekday
from loomtui.loom import Loom


@click.command()
@click.option("--from", "start", help="By default, today.")
@click.option("--to", "end", help="A day without an hour counts in full. By default, a week later.")
@with_loom
async def command(loom: Loom, out: Output, start: str | None, end: str | None) -> None:
    """Your events, with their clashes. What you declined is left out.

    \b
    loomtui agenda
    loomtui agenda --from wed --to fri
    """
    now = loom.settings.clock.now()
    events = await loom.agenda.events(*span_options(loom, start, end, midnight(now), timedelta(days=7)))
    out.result(events, lambda: _lines(events, now))


def _lines(events: list[Appointment], now: datetime) -> str:
    titles = {event.id: event.title for event in events}
    rows, last_day = [], ""
    for event in events:
        day = weekday(event.start, now)
        remarks = ", ".join(filter(None, [event.location, *event.remarks(now, titles)]))
        rows.append(("" if day == last_day else day, event.hours, event.id, event.title, remarks))
        last_day = day
    return table(rows, "Nothing is on. `loomtui connect` adds a calendar, and `loomtui ingest` reads an .ics file.")
