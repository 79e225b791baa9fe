"""Reading files under the folders that the user has allowed."""

import asyncio
from datetime import datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.guests import Scope
from loomtui.domain.text import storable
from loomtui.ingest.attachments import read_attachment
from loomtui.memory.source_names import source_name
from loomtui.operations.operation import Arguments, operation
from loomtui.operations.web import PAGE
from loomtui.run.run import Run
from loomtui.settings.config import Config
from loomtui.settings.settings import Settings


class File(Arguments):
    path: Annotated[str, Meta(max_length=4096)]
    offset: Annotated[int, Meta(ge=0)] = 0


def _described(config: Config) -> str | None:
    folders = ", ".join(config.tools.folders)
    return f"Read a file, or list a folder, under the allowed folders: {folders}" if folders else None


def _reach(settings: Settings, args: File) -> tuple[str, str]:
    return "tool.read", storable(str(_allowed(settings, args.path)))


@operation(
    "read_file", Scope.READ, reach=_reach, words=lambda text, now: text, described=_described, rank=16, for_guests=False
)
async def read_file(run: Run, args: File) -> str:
    path = _allowed(run.settings, args.path)
    await run.memory.enter_source(source_name(path))
    text = await asyncio.to_thread(_text, path, run.settings.clock.now())
    end = args.offset + PAGE
    return text[args.offset : end] + (f"\n[More follows from offset {end}.]" if len(text) > end else "")


def _text(path: Path, now: datetime) -> str:
    if not path.is_dir():
        return read_attachment(path, now).text or "There is no text in it."
    try:
        names = [one.name + "/" * one.is_dir() for one in path.iterdir() if not one.name.startswith(".")]
    except OSError as error:
        raise LoomError(f"Cannot list it: {error.strerror}.") from None
    return storable("\n".join(sorted(names))) or "The folder is empty."


def _allowed(settings: Settings, asked: str) -> Path:
    """Links are followed first, so none leads out. Hidden files and loomtui's own are never read."""
    paths, listed = settings.paths, settings.config.tools.folders
    try:
        folders = [Path(folder).expanduser().resolve() for folder in listed]
        tries = [(folder / Path(asked).expanduser()).resolve() for folder in folders]
        path = next((one for one in tries if one.exists()), tries[0])
    except (OSError, ValueError, RuntimeError):
        raise BadInput("That is not a usable path.") from None
    inside = [path.relative_to(folder) for folder in folders if path.is_relative_to(folder)]
    own = any(path.is_relative_to(folder.resolve()) for folder in (paths.data, paths.config_dir))
    if own or not any(all(not part.startswith(".") for part in one.parts) for one in inside):
        raise Refused(f"Only visible files under {', '.join(listed)} can be read.")
    return path
