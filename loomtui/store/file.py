"""Opens the SQLite file itself, and says who else has it open."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlcipher3

from loomtui.settings.waiting import SPEAK_AFTER, announced
from loomtui.store.errors import StoreError

BUSY_SECONDS = 300
_SMALLEST_PAGE = 512


def is_new(path: Path) -> bool:
    """An empty file is damage and not a new store, since a store appears only once it is whole."""
    return not path.exists()


def is_empty(path: Path) -> bool:
    """Whether there is nothing to read. SQLite would take such a file for a new one, under any key."""
    return is_new(path) or path.stat().st_size < _SMALLEST_PAGE


def is_plain(path: Path) -> bool:
    """Whether encryption is off. SQLite reads the header, because closing a file drops the locks on it."""
    connection = sqlcipher3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    return _reads(connection)


def key_literal(key: bytes | None) -> str:
    """A raw key, which skips SQLCipher's slow derivation from a passphrase."""
    return f"x'{key.hex()}'" if key else ""


def connect(path: Path, key: bytes | None) -> Any:
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its -wal and -shm files the same mode.
    _mend_modes(path)
    connection = _keyed(sqlcipher3.connect(_address(path), uri=True, timeout=BUSY_SECONDS, isolation_level=None), key)
    try:
        connection.enable_load_extension(True)
        connection.load_extension(_vec_extension())
        connection.enable_load_extension(False)
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "temp_store = MEMORY"):
            connection.execute(f"PRAGMA {pragma}")
        # Pages in the cache are already decrypted, so it counts for more than in plain SQLite.
        connection.execute("PRAGMA cache_size = -24000")
        connection.execute("PRAGMA journal_size_limit = 16000000")
    except BaseException:
        connection.close()
        raise
    return connection


def _address(path: Path) -> str:
    """In a read-only folder SQLite cannot make its log, and reads a store only if told that nobody will change it."""
    sealed = not os.access(path.parent, os.W_OK) and not path.with_name(f"{path.name}-wal").exists()
    return path.absolute().as_uri() + ("?immutable=1" if sealed else "")


def _mend_modes(path: Path) -> None:
    """A store that was once opened while read-only has left these read-only, and would stay so itself."""
    for suffix in ("-wal", "-shm"):
        part = path.with_name(path.name + suffix)
        with suppress(OSError):
            if not os.access(part, os.W_OK):
                part.chmod(path.stat().st_mode)


def fold_log(connection: Any) -> None:
    """Before a file is renamed without its log. Closing does this too, but keeps quiet if the disk is full."""
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def opens(path: Path, key: bytes | None) -> bool:
    return _reads(_keyed(sqlcipher3.connect(_address(path), uri=True, timeout=BUSY_SECONDS), key))


def _keyed(connection: Any, key: bytes | None) -> Any:
    connection.execute("PRAGMA cipher_log_level = NONE")  # or it writes over the screen
    if key:
        connection.execute(f'PRAGMA key = "{key_literal(key)}"')
    return connection


def _reads(connection: Any) -> bool:
    try:
        connection.execute("PRAGMA user_version").fetchone()
    except sqlcipher3.DatabaseError as error:
        if "not a database" in str(error):
            return False
        raise
    finally:
        connection.close()
    return True


def _vec_extension() -> str:
    """Found by path, because importing `sqlite_vec` would import NumPy on every start."""
    spec = find_spec("sqlite_vec")
    if spec is None or spec.origin is None:
        raise StoreError("sqlite-vec is not installed. Install loomtui again.")
    return str(Path(spec.origin).with_name("vec0"))


@contextmanager
def one_at_a_time(folder: Path) -> Iterator[None]:
    """Waits until no other process is building a file for `folder`."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        patient_until = time.monotonic() + SPEAK_AFTER
        while not (locked := try_to_lock(lock)) and time.monotonic() < patient_until:
            time.sleep(0.01)
        if not locked:
            with announced("Waiting for another process that is making or upgrading the store…"):
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


def try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def in_use(path: Path, *, alone: bool = False) -> Iterator[None]:
    """Held by every process that has the store open. With `alone`, refuses if any other does."""
    try:
        lock = os.open(path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise StoreError(f"Cannot write in {path.parent}: {error.strerror}.") from error
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise StoreError("Another loomtui process has the store open. Close it first.") from None
        yield
    finally:
        os.close(lock)
