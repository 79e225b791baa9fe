import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.text import count
from loomtui.loom import Loom


@click.command()
@click.option("--assign", nargs=2, metavar="SOURCE NAME", help="Put a file, folder or connector in a project.")
@click.option("--release", metavar="SOURCE", help="Take it out of its project.")
@with_loom
async def command(loom: Loom, out: Output, assign: tuple[str, str] | None, release: str | None) -> None:
    """List the projects that memory is divided into.

    \b
    loomtui projects
    loomtui projects --assign ~/notes/alpha alpha
    """
    if assign:
        await loom.projects.assign(*assign)
    if release:
        await loom.projects.assign(release, None)
    found = await loom.projects.all()
    rows = (
        (one.name, count(one.claims, "claim"), count(one.sources, "source"), count(one.conversations, "conversation"))
        for one in found
    )
    out.result(found, table(rows, 'There are none yet. Start one with: loomtui remember "..." --project NAME'))
