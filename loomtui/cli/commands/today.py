import click

from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.domain.reports import Overview
from loomtui.domain.text import count
from loomtui.loom import Loom


@click.command()
@click.option("--since", metavar="TIME", help="Tell what changed since then. By default, since you last looked.")
@with_loom
async def command(loom: Loom, out: Output, since: str | None) -> None:
    """The day: its events, the next step, what is due and owed, and what changed.

    \b
    loomtui today
    loomtui today --since monday
    """
    today = await loom.today.build(time_option(loom, "--since", since, past=True))
    facts = [f"{today.now:%A} {today.now.day} {today.now:%B}", f"{count(len(today.cards), 'card')} waiting"]
    title = " · ".join([*facts, today.freshness])
    out.result(today, lambda: Overview.of("today", title, today.parts, empty=False).plain)
