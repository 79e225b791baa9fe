from pathlib import Path

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.domain.text import count
from loomtui.loom import Loom

_NAMED = 20


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--mine", is_flag=True, help="These notes are your own word, so their decisions need no approval.")
@click.option("--local-only", is_flag=True, help="Never send these to a remote model.")
@click.option("--no-vectors", is_flag=True, help="Return once keywords work; a later tick adds the vectors.")
@click.option("--prune", is_flag=True, help="Drop the notes and documents that were deleted from these folders.")
@click.option("--project", metavar="NAME", help="Put these, and what is later added to these folders, in a project.")
@with_loom
async def command(
    loom: Loom,
    out: Output,
    paths: tuple[Path, ...],
    mine: bool,
    local_only: bool,
    no_vectors: bool,
    prune: bool,
    project: str | None,
) -> None:
    """Read files and folders into memory.

    Reading a file twice adds nothing, so a stopped ingest carries on when you run it again.

    \b
    loomtui ingest ~/notes --mine
    loomtui ingest inbox.mbox calendar.ics slack-export.zip
    """
    for path in paths if project else ():
        if path.expanduser().exists():
            await loom.projects.assign(str(path), project)
    result = await loom.memory.intake.files(paths, out.progress, mine=mine, local_only=local_only)
    if prune:
        for folder in filter(Path.is_dir, map(Path.expanduser, paths)):
            await loom.memory.intake.drop_missing(folder)
        out.note(f"Dropped {count(result.missing, 'deleted file')}.")
        result.missing = 0
    await loom.memory.curation.from_structure()
    if not no_vectors:
        await loom.memory.vectors.fill(out.progress)
        if note := await loom.memory.recall.note():
            out.note(note)
    for problem in result.failed[:50]:
        out.note(f"{problem.path}: {problem.reason}")
    for skipped in result.skipped[:_NAMED]:
        out.note(f"Skipped {skipped.path}: {skipped.reason}")
    if len(result.skipped) > _NAMED:
        out.note(f"Skipped {len(result.skipped) - _NAMED:,} more; --json lists them all.")
    out.failed = bool(result.failed)
    out.result(result, str(result))
