from datetime import time

import click

from loomtui.cli.claim_lines import claim_table
from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.option("--as-of", metavar="T", help="What held at this time, by all that is known now.")
@click.option("--known-at", metavar="T", help="Go only by what had been learned by this time.")
@click.option("--all", "every_status", is_flag=True, help="Claims of every status.")
@click.option("--kind", multiple=True, metavar="K", help="Only this kind.")
@click.option("--project", metavar="NAME", help="Only this project's.")
@with_loom
async def command(
    loom: Loom,
    out: Output,
    as_of: str | None,
    known_at: str | None,
    every_status: bool,
    kind: tuple[str, ...],
    project: str | None,
) -> None:
    """List the claims that hold.

    \b
    loomtui state --kind decision
    loomtui state --as-of "1 March"
    """
    claims = await loom.memory.claims.state(
        as_of=time_option(loom, "--as-of", as_of, past=True, default=time.max),
        known_at=time_option(loom, "--known-at", known_at, past=True, default=time.max),
        every_status=every_status,
        kinds=kind,
        project=project,
    )
    none = (
        "No claims match."
        if as_of or known_at or kind or project
        else 'No claims. State one with: loomtui remember "..."'
    )
    out.result(claims, lambda: claim_table(out, claims, none))
