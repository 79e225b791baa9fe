"""Finds the files worth reading under the paths that the user gave."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

from loomtui.ingest import formats
from loomtui.ingest.decoding import decode
from loomtui.ingest.problems import Problem, Skipped

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_IGNORE_FILES = (".gitignore", ".ignore", ".loomignore")
_NEVER = {"node_modules", "__pycache__", "__MACOSX"}

Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]


def walk(paths: Iterable[Path], *, with_skipped: bool = False) -> Iterator[Path | Problem]:
    """A file that is named outright is always tried. In a folder, hidden, ignored and unknown files are passed over.

    `with_skipped` names the unknown ones.
    """
    seen: set[tuple[int, int]] = set()
    for given in paths:
        root = Path(os.path.expanduser(given))  # noqa: PTH111 - never raises
        pending: list[tuple[Path, Rules]] = [(root, ())]
        while pending:
            path, rules = pending.pop()
            try:
                status = path.stat()
                # A link that leads back to something already visited ends here.
                if (status.st_dev, status.st_ino) in seen:
                    continue
                seen.add((status.st_dev, status.st_ino))
                if stat.S_ISDIR(status.st_mode):
                    rules += _rules_in(path)
                    pending.extend((child, rules) for child in reversed(_children(path, rules)))
                elif path is root or formats.worth_reading(path, partial(_open, path)) or _in_maildir(path):
                    yield path
                else:
                    seen.remove((status.st_dev, status.st_ino))  # It may yet be named outright.
                    yield from [Skipped(str(path), formats.not_read(path))] if with_skipped else []
            except FileNotFoundError:
                yield Problem(str(path), "does not exist")
            except OSError as error:
                yield Problem(str(path), f"cannot be read: {error.strerror}")


def is_hidden(path: PurePath) -> bool:
    """Word's "~$" lock files count too."""
    return any(map(_is_hidden_name, path.parts))


def _is_hidden_name(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _NEVER


def _children(folder: Path, rules: Rules) -> list[Path]:
    if _is_maildir(folder):
        # Its subfolders start with a dot, and `tmp` holds mail that is still being written.
        boxes = sorted(child for child in folder.iterdir() if _is_maildir(child))
        messages = sorted(mail for part in ("cur", "new") for mail in (folder / part).iterdir())
        return [mail for mail in messages if not mail.name.startswith(".")] + boxes
    with os.scandir(folder) as children:
        return [folder / name for name in sorted(child.name for child in children if _wanted(child, rules))]


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_maildir(path: Path) -> bool:
    return path.parent.name in ("cur", "new") and _is_maildir(path.parent.parent)


def _is_maildir(folder: Path) -> bool:
    return all(os.path.isdir(folder / part) for part in ("cur", "new", "tmp"))  # noqa: PTH112 - never raises


def _wanted(child: os.DirEntry[str], rules: Rules) -> bool:
    if _is_hidden_name(child.name):
        return False
    try:
        is_folder = child.is_dir()
        return (is_folder or child.is_file()) and not (rules and _ignored(Path(child), is_folder, rules))
    except OSError as error:
        return error.errno != errno.ELOOP  # A link to itself holds nothing. Any other fault is named by the walk.


def _ignored(path: Path, is_folder: bool, rules: Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _rules_in(folder: Path) -> Rules:
    files = [folder / name for name in _IGNORE_FILES if (folder / name).is_file()]
    if not files:
        return ()
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines([])
    for line in (line for file in files for line in decode(file.read_bytes()).splitlines()):
        with suppress(ValueError):  # Git, too, passes over a pattern that it cannot read.
            spec += GitIgnoreSpec.from_lines([line])
    return ((folder, spec),)
