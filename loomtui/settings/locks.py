"""Locks between processes. The system lets go of one when its holder dies, so none is ever left stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loomtui.domain.errors import LoomError
from loomtui.settings.paths import Paths, make_private_folder


def lock_file(paths: Paths, name: str) -> Path:
    return paths.data / "locks" / name


@contextmanager
def attempt(path: Path) -> Iterator[bool]:
    """Yields whether the lock was free, and holds it if so."""
    make_private_folder(path.parent)
    try:
        descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    except OSError as error:
        raise LoomError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free = True
        except BlockingIOError:
            free = False
        yield free
    finally:
        os.close(descriptor)
