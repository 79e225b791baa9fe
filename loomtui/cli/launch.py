"""Opens the app."""

import asyncio
import os
import sys

from loomtui.cli.frame import plain_failures, terminal_prompt
from loomtui.cli.output import Output
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom
from loomtui.settings.settings import Settings


def open_app(settings: Settings | None = None, badge: str | None = None) -> None:
    with plain_failures(Output(as_json=False)):
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise LoomError("The app needs a terminal (with ssh, add -t). `loomtui --help` lists the commands.")
        settings = settings or Settings()
        sys.exit(asyncio.run(_run(settings, badge)))


async def _run(settings: Settings, badge: str | None) -> int:
    # Before the screen is taken over, so that a passphrase can be asked for and an error stays readable.
    async with Loom.open(settings, prompt=terminal_prompt()) as loom:
        if not os.access(settings.paths.data, os.W_OK):
            raise LoomError(f"The app cannot run while {settings.paths.data} is read-only. `backup` and `export` can.")
        from loomtui.tui.run import run_app

        return await run_app(loom, badge)
