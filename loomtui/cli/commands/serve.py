import asyncio
from contextlib import suppress

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.option("--host", help="By default, loopback.")
@click.option("--port", type=click.IntRange(0, 65535), help="By default 7466; 0 takes any free one.")
@with_loom
async def command(loom: Loom, out: Output, host: str | None, port: int | None) -> None:
    """Run the loop without a screen, and serve the HTTP API and MCP.

    \b
    loomtui serve
    loomtui setup systemd      to keep it running after you log out
    """
    from loomtui.agents.http.guard import LOOPBACK
    from loomtui.agents.http.server import serving

    config = loom.settings.config.serve
    host = host or config.host
    if host not in LOOPBACK:
        out.note("This is plain HTTP beyond loopback: tokens and memory can be overheard. Prefer an SSH tunnel.")
    if all(token.revoked for token in await loom.tokens.every()):
        out.note("Calls need a token. Make one with: loomtui token create NAME")
    async with serving(loom, host, config.port if port is None else port) as address:
        out.result({"url": address}, f"Serving on {address}")
        with suppress(asyncio.CancelledError):  # Being told to stop is how it ends.
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(loom.notices.serve(out.note))
                tasks.create_task(loom.loop.serve())
