from pathlib import Path

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom
from loomtui.settings.folders import project_of_folder


@click.command()
@click.option("--agent", default="start-hook", help="Whom the audit log names.")
@click.option("--budget", type=click.IntRange(1), default=2000, help="For the working context, in tokens.")
@click.option("--project", metavar="NAME", help='Where it works; "" for none. By default, it follows from this folder.')
@with_loom
async def command(loom: Loom, out: Output, agent: str, budget: int, project: str | None) -> None:
    """Print what another agent needs at its start.

    That is `resume` and the working context, without local-only material.

    \b
    loomtui handoff --agent claude-code
    """
    project = project_of_folder(Path(), loom.settings.config) if project is None else project
    text = await loom.guest(agent, project=project).handoff(budget)
    out.result({"text": text}, text)
