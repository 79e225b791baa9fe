"""Adding files from inside the app."""

import glob
import re
import shlex
from pathlib import Path

from textual.widget import Widget

from loomtui.domain.errors import BadInput
from loomtui.domain.markdown import literal
from loomtui.domain.progress import Progress
from loomtui.loom import Loom
from loomtui.memory.intake import Ingested
from loomtui.tui.chat.pane import ChatPane
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.paths import PathCompleter, matching_paths
from loomtui.tui.widgets.work import progress_of

_PROBLEMS_SHOWN = 12
_FORMATS = (
    "A file, a folder or a pattern such as ~/mail/*.eml. Notes, mail, calendars, PDF, Word, CSV, "
    "transcripts and chat exports are read. End with --mine if the notes are your own word."
)
_MINE = re.compile(r"^--mine\s+|\s+--mine$")


def paths_named(typed: str) -> list[Path]:
    """One path as typed, spaces and all; otherwise several, quoted as in a shell, with patterns."""
    typed = _MINE.sub("", typed)
    if whole := matching_paths(glob.escape(typed)):
        return [Path(whole[0])]
    try:
        words = shlex.split(typed)
    except ValueError:
        words = [typed]
    found = [matching_paths(glob.escape(word)) or matching_paths(word) for word in words]
    if not found or not all(found):
        missing = words[found.index([])] if any(found) else typed
        raise BadInput(f"There is nothing at {missing}." if typed else "Type the path of a file or folder.")
    return [Path(name) for names in found for name in names]


async def ask_for_files(screen: Widget, loom: Loom) -> str | None:
    unfinished = await loom.memory.intake.unfinished()
    note = f"{_FORMATS}\n\nThis was stopped part way. Enter carries on with it." if unfinished else _FORMATS
    completer = PathCompleter(use_cache=False, case_sensitive=True)
    dialog = Ask("Add files", note, value=shlex.join(unfinished), check=paths_named, suggester=completer)
    return await screen.app.push_screen_wait(dialog)


async def add_files(screen: Widget, loom: Loom, typed: str) -> None:
    paths, intake = paths_named(typed), loom.memory.intake
    mine = bool(_MINE.search(typed))
    stop = f"{key_for(screen, 'app.stop')} stops"

    with progress_of(screen, typed) as show:

        def report(progress: Progress) -> None:
            show(Progress(f"{stop} · {progress.label}", progress.done, progress.total))

        report(Progress("Reading"))
        await intake.set_unfinished([*(str(path.absolute()) for path in paths), *["--mine"] * mine])
        result = await intake.files(paths, report, mine=mine)
        await intake.set_unfinished([])
        await loom.memory.curation.from_structure()
    await _tell(screen, result)


async def _tell(screen: Widget, result: Ingested) -> None:
    """In the chat, where the list of problems can be read at leisure."""
    problems = [f"- {literal(Path(one.path).name)}: {literal(one.reason)}" for one in result.failed[:_PROBLEMS_SHOWN]]
    if len(result.failed) > len(problems):
        problems.append("- `loomtui ingest --json` lists the others")
    chat = screen.query_one(ChatPane)
    if problems:
        chat.show_today(False)
    await chat.transcript.note("\n".join([str(result), *problems]))
    if not (chat.display and chat.transcript.display):
        screen.notify(str(result), severity="warning" if problems else "information")
