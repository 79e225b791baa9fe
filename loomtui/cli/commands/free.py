from datetime import timedelta

import click

from loomtui.cli.frame import span_options, with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.agenda import span_words
from loomtui.loom import Loom


@click.command()
@click.option("--from", "start", help="By default, now.")
@click.option("--to", "end", help="A day without an hour counts in full. By default, a week later.")
@click.option("--minutes", type=click.IntRange(1, 1_000_000), default=1, help="The shortest gap to list.")
@click.option("--working-hours", is_flag=True, help="Only within them. This is the default with no --from or --to.")
@with_loom
async def command(
    loom: Loom, out: Output, start: str | None, end: str | None, minutes: int, working_hours: bool
) -> None:
    """The gaps in your agenda.

    \b
    loomtui free --from "wed 12:00" --to 18:00
    loomtui free --minutes 60
    """
    now = loom.settings.clock.now()
    span = span_options(loom, start, end, now.replace(second=0, microsecond=0), timedelta(days=7))
    gaps = await loom.agenda.free(*span, minutes, working_hours=working_hours or not (start or end))
    out.result(gaps, table(([span_words(gap.start, gap.end, now)] for gap in gaps), "You have no free time then."))
