import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.option("--agent", default="start-hook", help="Whom the audit log names.")
@click.option("--budget", type=click.IntRange(1), default=2000, help="For the working context, in tokens.")
@with_loom
async def command(loom: Loom, out: Output, agent: str, budget: int) -> None:
    """Print what another agent needs at its start.

    That is `resume` and the working context, without local-only material.

    \b
    loomtui handoff --agent claude-code
    """
    text = await loom.guest(agent).handoff(budget)
    out.result({"text": text}, text)
