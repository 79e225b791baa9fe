"""Finds the files worth reading under the paths that the user gave."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from loomtui.ingest import formats
from loomtui.ingest.decoding import decode
from loomtui.ingest.problems import Problem

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_IGNORE_FILES = (".gitignore", ".ignore", ".loomignore")
_NEVER = {"node_modules", "__pycache__", "__MACOSX"}

Rules = tuple[tuple[Path, "GitIgnoreSpec"], ...]


def walk(paths: Iterable[Path]) -> Iterator[Path | Problem]:
    """A file that is named outright is always tried. In a folder, hidden, ignored and unknown files are passed over."""
    seen: set[tuple[int, int]] = set()
    for given in paths:
        pending: list[tuple[Path, Rules]] = [(Path(os.path.expanduser(given)), ())]  # noqa: PTH111 - never raises
        while pending:
            path, rules = pending.pop()
            try:
                status = path.stat()
                # A link that leads back to something already visited ends here.
                if (status.st_dev, status.st_ino) in seen:
                    continue
                seen.add((status.st_dev, status.st_ino))
                if path.is_dir():
                    rules += _rules_in(path)
                    pending.extend((child, rules) for child in reversed(_children(path, rules)))
                else:
                    yield path
            except FileNotFoundError:
                yield Problem(str(path), "does not exist")
            except OSError as error:
                yield Problem(str(path), f"cannot be read: {error.strerror}")


def is_hidden(path: PurePath) -> bool:
    """Word's "~$" lock files count too."""
    return any(part.startswith((".", "~$")) or part in _NEVER for part in path.parts)


def _children(folder: Path, rules: Rules) -> list[Path]:
    if _is_maildir(folder):
        # Its subfolders start with a dot, and `tmp` holds mail that is still being written.
        boxes = sorted(child for child in folder.iterdir() if _is_maildir(child))
        messages = sorted(mail for part in ("cur", "new") for mail in (folder / part).iterdir())
        return [mail for mail in messages if not mail.name.startswith(".")] + boxes
    return sorted(child for child in folder.iterdir() if _wanted(child, rules))


def _is_maildir(folder: Path) -> bool:
    return all(os.path.isdir(folder / part) for part in ("cur", "new", "tmp"))  # noqa: PTH112 - never raises


def _wanted(path: Path, rules: Rules) -> bool:
    if is_hidden(PurePath(path.name)):
        return False
    try:
        is_folder = path.is_dir()
        if _ignored(path, is_folder, rules) or not (is_folder or path.is_file()):
            return False
        return is_folder or formats.worth_reading(path, lambda: path.open("rb"))
    except OSError:
        return formats.by_name(path) is not None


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
