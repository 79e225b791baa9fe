from pathlib import Path

import click

from loomtui.cli.custody import custody
from loomtui.cli.frame import read_secret, with_output
from loomtui.cli.output import Output
from loomtui.settings.settings import Settings


@click.command()
@click.argument("backup", type=click.Path(path_type=Path))
@click.option("--recovery-key", is_flag=True, help="Ask for the backup's recovery key, as on a new machine.")
@with_output
async def command(out: Output, backup: Path, recovery_key: bool) -> None:
    """Bring back a backup.

    The store that it replaces is set aside among the backups, so nothing is lost.

    \b
    loomtui restore /mnt/usb/loom-20260302-090000.db
    """
    aside = custody(Settings()).restore(backup, read_secret("Recovery key") if recovery_key else None)
    more = f" The store as it was is in {aside}." if aside else ""
    out.result({"restored": backup, "set_aside": aside}, f"Restored {backup}.{more}")
