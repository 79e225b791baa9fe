import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.text import count
from loomtui.loom import Loom
from loomtui.reports.activity import describe


@click.group()
def command() -> None:
    """The hash-chained log of runs, rulings, actions, authority, secrets and other agents' access.

    \b
    loomtui audit list --event ruling
    loomtui audit list --subject k3
    loomtui audit verify
    """


@command.command("list")
@click.option("-n", "limit", type=click.IntRange(1, 10**9), default=200, show_default=True, help="How many.")
@click.option("--event", help="Only events that start with this, such as run or action.failed.")
@click.option("--subject", metavar="ID", help="Only those about this card, claim or run.")
@with_loom
async def list_(loom: Loom, out: Output, limit: int, event: str | None, subject: str | None) -> None:
    """The latest entries, newest first."""
    entries = await loom.activity.entries(limit, event=event, subject=subject)
    rows = ((e.id, f"{e.time:%Y-%m-%d %H:%M:%S}", e.event, e.actor, e.subject, describe(e)) for e in entries)
    out.result(entries, lambda: table(rows, "No entries."))


@command.command()
@with_loom
async def verify(loom: Loom, out: Output) -> None:
    """Check that no entry was changed, removed or reordered."""
    check = await loom.activity.verify()
    out.failed = not check.ok
    whole = f"The chain is whole: {count(check.entries, 'entry', 'entries')}, ending in {check.head or 'nothing'}."
    out.result(check, whole if check.ok else f"The chain is broken at entry {check.broken_at}.")
