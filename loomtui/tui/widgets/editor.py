"""Hands the terminal to the user's own editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from loomtui.domain.errors import LoomError


def edit_file(app: App[Any], path: Path) -> None:
    """Blocks until the editor exits."""
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shutil.which("nano") or "vi"
    problem = None
    try:
        with app.suspend():
            # An exception that left this block would leave the app suspended.
            try:
                if status := subprocess.call([*shlex.split(command), str(path.absolute())]):
                    problem = f"{command} exited with status {status}."
            except (OSError, ValueError) as error:
                problem = f"Cannot run {command} ({error}). Set $EDITOR to your editor."
    except SuspendNotSupported:
        problem = "This terminal cannot be handed to an editor."
    if problem:
        raise LoomError(problem)


def edit_outside(app: App[Any], text: str, suffix: str = ".md") -> str:
    """The text after editing. It lies unencrypted in a private folder only while the editor runs."""
    with tempfile.TemporaryDirectory(prefix="loomtui-") as folder:
        path = Path(folder, f"draft{suffix}")
        path.write_text(text, "utf-8")
        edit_file(app, path)
        return path.read_text("utf-8", errors="replace").removesuffix("\n")
