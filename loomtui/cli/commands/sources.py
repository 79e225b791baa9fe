import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.loom import Loom


@click.command()
@click.option("--local-only", metavar="SOURCE", help="Keep this file, folder or connector from remote models.")
@click.option("--allow-remote", metavar="SOURCE", help="Take that mark away.")
@with_loom
async def command(loom: Loom, out: Output, local_only: str | None, allow_remote: str | None) -> None:
    """List where memory came from.

    \b
    loomtui sources
    loomtui sources --local-only ~/notes/health
    """
    for name, mark in ((local_only, True), (allow_remote, False)):
        if name:
            await loom.memory.intake.set_local_only(name, mark)
    sources = await loom.memory.intake.sources()
    rows = ((source.id, f"{source.records:,}", "local only" * source.local_only, source.name) for source in sources)
    out.result(sources, lambda: table(rows, "Nothing has been read yet. Start with: loomtui ingest PATH"))
