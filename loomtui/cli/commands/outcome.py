import sys
from pathlib import Path

import click
import msgspec

from loomtui.cli.frame import with_output
from loomtui.cli.output import Output
from loomtui.domain.errors import BadInput
from loomtui.loom import Loom
from loomtui.settings.settings import Settings

_MOST_INPUT = 1_000_000


class _Ended(msgspec.Struct):
    """What Claude Code and Codex give a hook when a conversation ends."""

    transcript_path: str | None = None

    @property
    def transcript(self) -> Path | None:
        """A conversation in which nothing was said has none."""
        path = Path(self.transcript_path or "").expanduser()
        return path if path.suffix == ".jsonl" and path.is_file() else None


@click.command()
@with_output
async def command(out: Output) -> None:
    """Keep what came of a coding conversation. The plugin runs this when one ends.

    It reads the hook's JSON from standard input, and does nothing unless [plugin] keep_outcomes is true.

    \b
    echo '{"transcript_path": "session.jsonl"}' | loomtui outcome
    """
    settings = Settings()
    if not settings.config.plugin.keep_outcomes:
        out.result({"kept": 0, "enabled": False}, "")
        return
    try:
        ended = msgspec.json.decode(sys.stdin.buffer.read(_MOST_INPUT), type=_Ended)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInput(f"Standard input is not a hook's JSON: {error}.") from None
    if (path := ended.transcript) is None:
        out.result({"kept": 0, "enabled": True}, "")
        return
    async with Loom.open(settings) as loom:
        result = await loom.memory.intake.files([path])
    for problem in result.failed:
        out.note(f"{problem.path}: {problem.reason}")
    out.failed = bool(result.failed)
    out.result({"kept": result.added + result.updated, "enabled": True}, "")
