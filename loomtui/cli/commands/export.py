import sys
from pathlib import Path

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.domain.text import count
from loomtui.loom import Loom


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))
@click.option("--markdown", metavar="DIR", type=click.Path(path_type=Path), help="Write the state as readable files.")
@with_loom
async def command(loom: Loom, out: Output, file: Path | None, markdown: Path | None) -> None:
    """Write everything as JSON Lines, or the state as Markdown.

    An export is not encrypted. It holds no API key or password.

    \b
    loomtui export memory.jsonl
    loomtui export | gzip > memory.jsonl.gz
    loomtui export --markdown ~/state
    """
    if markdown and file:
        raise click.UsageError("Give a file or --markdown, not both.")
    if markdown:
        files = await loom.memory.browse.export_markdown(markdown)
        out.result({"path": markdown, "files": files}, f"Wrote {count(len(files), 'file')} under {markdown}.")
    elif file and str(file) != "-":
        rows = await loom.copies.export(file)
        out.result({"path": file, "rows": rows}, f"Wrote {count(sum(rows.values()), 'row')} to {file}.")
    elif out.json or sys.stdout.isatty():
        raise click.UsageError("Name the file to write, or pipe the export somewhere.")
    else:
        await loom.copies.export_to(sys.stdout.buffer)
