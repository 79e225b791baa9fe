from pathlib import Path

import click

from loomtui.cli.custody import custody
from loomtui.cli.frame import with_output
from loomtui.cli.output import Output
from loomtui.domain.text import count
from loomtui.settings.settings import Settings


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Set a store that is not empty aside as a backup.")
@with_output
async def command(out: Output, file: Path, replace: bool) -> None:
    """Fill an empty store from an export.

    Keywords work at once; the next tick starts on the vectors.

    \b
    loomtui import memory.jsonl
    """
    rows = custody(Settings()).load(file, replace=replace)
    what = f"{count(rows.get('records', 0), 'record')} and {count(rows.get('claims', 0), 'claim')}"
    out.result({"rows": rows}, f"Imported {what}.")
