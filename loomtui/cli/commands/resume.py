import click

from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.option("--since", metavar="TIME", help="What changed since then. By default your last absence, or a week.")
@with_loom
async def command(loom: Loom, out: Output, since: str | None) -> None:
    """Your goal, what changed, what still holds, the next step and why, and what waits for you.

    \b
    loomtui resume
    loomtui resume --since monday
    """
    overview = await loom.resume.build(time_option(loom, "--since", since, past=True))
    out.result(overview, overview.plain or 'Nothing to resume yet. Start with: loomtui goals add "..."')
