from datetime import datetime

import click

from loomtui.cli.card_lines import labelled, print_new_card
from loomtui.cli.dealings_lines import dealings_rows
from loomtui.cli.frame import as_usage, with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.times import parse_end, parse_start
from loomtui.loom import Loom


@click.group()
def command() -> None:
    """Change your calendar. Each command makes a card, and nothing changes until you approve it.

    \b
    loomtui event add "Lunch with Ana" --start "wed 12:30" --end 13:30
    loomtui event move r41 --start "thu 15:00"
    loomtui event cancel r41
    """


def _period(loom: Loom, start: str, end: str | None, was: datetime | None = None) -> tuple[datetime, datetime | None]:
    now = loom.settings.clock.now()
    with as_usage("--start"):
        begins = parse_start(start, now, was)
    with as_usage("--end"):
        return begins, parse_end(end, begins, now) if end else None


@command.command()
@click.argument("title")
@click.option("--start", required=True, help="A day without an hour makes it last all day.")
@click.option("--end", help="A time, or a length such as 45m. By default it takes an hour.")
@click.option("--with", "guests", multiple=True, metavar="ADDRESS", help="A guest. Repeat it for more.")
@click.option("--location", default="", help="Where it is.")
@click.option("--calendar", help="Which one; `event calendars` lists them. Otherwise the card offers each.")
@with_loom
async def add(
    loom: Loom,
    out: Output,
    title: str,
    start: str,
    end: str | None,
    guests: tuple[str, ...],
    location: str,
    calendar: str | None,
) -> None:
    """A new event."""
    card = await loom.agenda.add(title, *_period(loom, start, end), guests=guests, location=location, calendar=calendar)
    print_new_card(out, card, loom.settings.clock.now())


@command.command()
@click.argument("id")
@click.option("--start", required=True, help="An hour alone keeps its day, and a day alone keeps its hour.")
@click.option("--end", help="By default it keeps its length.")
@with_loom
async def move(loom: Loom, out: Output, id: str, start: str, end: str | None) -> None:
    """Move an event, or one date of a series. `loomtui agenda` gives its ID."""
    event = await loom.agenda.get(id)
    card = await loom.agenda.move(id, *_period(loom, start, end, event.start))
    print_new_card(out, card, loom.settings.clock.now())


@command.command()
@click.argument("id")
@click.option("--series", is_flag=True, help="Every date of a repeating event.")
@with_loom
async def cancel(loom: Loom, out: Output, id: str, series: bool) -> None:
    """Cancel your own event, or decline someone else's."""
    print_new_card(out, await loom.agenda.cancel(id, series=series), loom.settings.clock.now())


@command.command()
@click.argument("id")
@with_loom
async def show(loom: Loom, out: Output, id: str) -> None:
    """Prepare for a meeting: who comes, what you owe each other, recent threads and what you noted to raise."""
    page, now = await loom.people.meeting(id), loom.settings.clock.now()
    remarks = page.event.remarks(now, {other.id: other.title for other in page.clashes})
    rows = [
        ("What", page.event.title),
        ("When", ", ".join([page.event.when(now), *remarks])),
        ("Where", page.event.location),
        ("With", ", ".join(f"{guest.name} ({guest.answer})" for guest in page.guests)),
        *dealings_rows(page.dealings, now),
        ("About", page.description),
    ]
    out.result(page, labelled(rows))


@command.command()
@with_loom
async def calendars(loom: Loom, out: Output) -> None:
    """The calendars that can take a new event."""
    found = await loom.agenda.calendars()
    empty = "None. Connect one by CalDAV, and trust it to `ask`."
    out.result(found, table(((one.label, f"through {one.connector}") for one in found), empty))
