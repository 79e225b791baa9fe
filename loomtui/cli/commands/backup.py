from pathlib import Path

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.argument("target", required=False, type=click.Path(path_type=Path))
@with_loom
async def command(loom: Loom, out: Output, target: Path | None) -> None:
    """Make a verified copy of the store, while it is in use.

    The copy has the store's key, so keep the recovery key (`loomtui key show`) somewhere else.

    \b
    loomtui backup
    loomtui backup /mnt/usb
    """
    path = await loom.copies.backup(target)
    out.result({"path": path, "verified": True}, f"Backed up to {path}, and verified.")
