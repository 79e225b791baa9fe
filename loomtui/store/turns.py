"""Takes the write lock. SQLite's own wait is silent, cannot be interrupted, and lets a busy process starve the rest."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlcipher3

from loomtui.settings.waiting import SPEAK_AFTER
from loomtui.store import file
from loomtui.store.db import Db

WAITING = "Waiting for another process that is writing to the store…"

_PAUSE = 0.005
_TURNSTILE_SECONDS = 1.0  # Whoever holds it may be suspended, so it is only a courtesy.


def begin_writing(db: Db, path: Path, give_up: Callable[[], bool], on_wait: Callable[[], None]) -> None:
    """`BEGIN IMMEDIATE`. `on_wait` is called once if that takes long. Raises SQLite's error on giving up."""
    began, spoken = time.monotonic(), False
    db.run("PRAGMA busy_timeout = 0")
    try:
        with _turnstile(path.with_suffix(".turn"), give_up):
            while True:
                try:
                    db.run("BEGIN IMMEDIATE")
                    return
                except sqlcipher3.OperationalError as error:
                    waited = time.monotonic() - began
                    if "is locked" not in str(error) or waited > file.BUSY_SECONDS or give_up():
                        raise
                if waited > SPEAK_AFTER and not spoken:
                    spoken = True
                    on_wait()
                time.sleep(_PAUSE * 10 if spoken else _PAUSE)
    finally:
        db.run(f"PRAGMA busy_timeout = {file.BUSY_SECONDS * 1000}")


@contextmanager
def _turnstile(path: Path, give_up: Callable[[], bool]) -> Iterator[None]:
    """Held while waiting, so that a process which has just committed cannot begin again ahead of the one that waits."""
    lock = None
    with suppress(OSError):  # A read-only folder is for SQLite to report.
        lock = os.open(path, os.O_RDONLY | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + _TURNSTILE_SECONDS
        while lock is not None and not file.try_to_lock(lock) and time.monotonic() < deadline and not give_up():
            time.sleep(_PAUSE)
        yield
    finally:
        if lock is not None:
            os.close(lock)
