"""Opens the SQLite file itself, and says who else has it open."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlcipher3

from loomtui.store.errors import StoreError

_BUSY_SECONDS = 300


def is_new(path: Path) -> bool:
    return not path.exists() or path.stat().st_size == 0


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
    connection = _keyed(sqlcipher3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None), key)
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


def opens(path: Path, key: bytes | None) -> bool:
    return _reads(_keyed(sqlcipher3.connect(path, timeout=_BUSY_SECONDS), key))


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
def setting_up(path: Path) -> Iterator[None]:
    """Lets one process at a time create or upgrade the store, since two first starts can race."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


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
