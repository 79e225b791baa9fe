"""Hands the terminal to the user's own editor."""

import os
import shlex
import shutil
import signal
import tempfile
import termios
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from loomtui.domain.errors import LoomError
from loomtui.domain.text import inert

_TYPED = (signal.SIGINT, signal.SIGQUIT)  # meant for the editor alone
_ENDING = (signal.SIGHUP, signal.SIGTERM)  # meant for both
_LOOK_SECONDS = 0.05


def edit_file(app: App[Any], path: Path) -> None:
    """Blocks until the editor exits."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or "vi"
    problem = None
    try:
        with app.suspend():
            # An exception that left this block would leave the app suspended.
            try:
                if (status := _run([*shlex.split(command), str(path.absolute())])) > 0:
                    problem = f"The editor exited with status {status} ({command})."
                elif status:
                    problem = f"The editor was ended by signal {-status} ({command})."
            except (OSError, ValueError, termios.error) as error:
                problem = f"Cannot run {command} ({error}). Set $EDITOR to your editor."
    except SuspendNotSupported:
        problem = "This terminal cannot be handed to an editor."
    if problem:
        raise LoomError(problem)


def _run(command: list[str]) -> int:
    with ExitStack() as afterwards:
        # An editor that crashes leaves the terminal raw, which Textual would take for how it was found.
        afterwards.callback(termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))
        for number in _TYPED:
            afterwards.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        editor = os.posix_spawnp(command[0], command, os.environ, setsigdef=(*_TYPED, signal.SIGPIPE))

        def pass_on(number: int, _: object) -> None:
            """The event loop hears of it too, once the editor has gone."""
            with suppress(ProcessLookupError):
                os.kill(editor, number)

        for number in _ENDING:
            afterwards.callback(signal.signal, number, signal.signal(number, pass_on))
        # A signal may land on another thread, and would then not interrupt a wait that blocks.
        while not (ended := os.waitpid(editor, os.WNOHANG))[0]:
            time.sleep(_LOOK_SECONDS)
        return os.waitstatus_to_exitcode(ended[1])


def edit_outside(app: App[Any], text: str, suffix: str = ".md") -> str:
    """The text after editing. It lies unencrypted in a private folder only while the editor runs."""
    try:
        with tempfile.TemporaryDirectory(prefix="loomtui-") as folder:
            path = Path(folder, f"draft{suffix}")
            path.write_text(text, "utf-8")
            edit_file(app, path)
            return inert(path.read_text("utf-8", errors="replace")).removesuffix("\n")
    except OSError as error:
        raise LoomError(f"The text is as it was, since its temporary file failed: {error.strerror}.") from error
