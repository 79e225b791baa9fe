from pathlib import Path

import click

from loomtui.cli.frame import with_output
from loomtui.cli.output import Output
from loomtui.loom import Loom
from loomtui.settings.folders import project_of_folder


@click.command()
@click.option("--read-only", is_flag=True, help="Offer only the tools that read.")
@click.option("--name", help="Whom its writes are attributed to. By default, what the client calls itself.")
@click.option("--project", metavar="NAME", help='Where it works; "" for none. By default, it follows from this folder.')
@with_output
async def command(out: Output, read_only: bool, name: str | None, project: str | None) -> None:
    """Serve MCP on the standard streams, for another agent.

    The agent can read and propose. It cannot rule on a card.

    \b
    loomtui mcp
    loomtui mcp --read-only --name reviewer
    """
    from loomtui.agents.mcp_server import build_server

    async with Loom.open() as loom:
        project = project_of_folder(Path(), loom.settings.config) if project is None else project
        await build_server(loom, read_only=read_only, name=name, project=project).run_stdio_async()
