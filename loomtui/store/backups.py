"""Verified copies of the store, made while it is in use. A backup has the store's key."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loomtui.settings.paths import Paths, make_private_folder, replace_durably
from loomtui.store import file, meta
from loomtui.store.db import Db
from loomtui.store.errors import StoreError, plain_errors
from loomtui.store.migrate import version_of

_MADE = "backups"


def dated_path(paths: Paths, now: datetime, label: str = "") -> Path:
    stem = f"loom-{now.astimezone(UTC):%Y%m%d-%H%M%S}{label and '-'}{label}"
    names = (paths.backups / f"{stem}{f'-{n}' if n > 1 else ''}.db" for n in range(1, 10_000))
    return next(path for path in names if not path.exists())


def note(db: Db, path: Path) -> None:
    """Remember a backup or export, so that `forget` can say where its target survives."""
    meta.put(db, _MADE, meta.get(db, _MADE, {}) | {str(path): db.now.timestamp()})


def known(db: Db, paths: Paths) -> dict[Path, datetime]:
    """The backups and exports that still exist, with when each was made."""
    made = {path: path.stat().st_mtime for path in sorted(paths.backups.glob("*.db"))}
    made |= {Path(name): at for name, at in meta.get(db, _MADE, {}).items()}
    return {path: db.time(float(at)) for path, at in made.items() if path.exists()}


def copy(connection: Any, key: bytes | None, target: Path) -> None:
    """`target` appears only once the copy is whole and has passed its check."""
    with building(target) as partial:
        copy_into(connection, partial, key)
        verify(partial, key)
        replace_durably(partial, target)


@contextmanager
def building(target: Path) -> Iterator[Path]:
    """A place beside `target` in which to build its replacement. What is left there is removed."""
    make_private_folder(target.parent)
    partial = target.with_name(f".{target.name}.partial")
    try:
        remove_database(partial)
        with plain_errors(target):
            yield partial
    except OSError as error:
        raise StoreError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            remove_database(partial)


def set_aside(store: Path, target: Path) -> None:
    """Copy the bytes of a closed store as they are, since it may be too damaged to read."""
    for suffix in ("-wal", ""):
        if (part := store.with_name(store.name + suffix)).exists():
            with building(whole := target.with_name(target.name + suffix)) as partial:
                shutil.copy(part, partial)
                replace_durably(partial, whole)


def sweep(paths: Paths) -> None:
    """Remove what a killed process was building, since it may be an unencrypted copy or hold the key."""
    half_built = ((paths.data, ".*.partial*"), (paths.data, ".loom.key.*"), (paths.backups, ".*.partial*"))
    with suppress(StoreError, OSError):
        if found := [path for folder, pattern in half_built for path in folder.glob(pattern)]:
            with file.in_use(paths.store, alone=True):  # Otherwise its builder may still be at work.
                for path in found:
                    path.unlink(missing_ok=True)


def remove_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def copy_into(connection: Any, path: Path, key: bytes | None) -> None:
    """Copy one snapshot of all that `connection` holds. The copy may have another key, or none."""
    path.touch(mode=0o600)
    connection.execute("ATTACH ? AS duplicate KEY ?", (str(path), file.key_literal(key)))
    connection.execute("PRAGMA foreign_keys = OFF")  # Tables are copied in no particular order.
    try:
        connection.execute("BEGIN")
        connection.execute("SELECT sqlcipher_export('duplicate')").fetchall()
        connection.execute(f"PRAGMA duplicate.user_version = {version_of(connection)}")
        connection.commit()
    finally:
        connection.rollback()
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("DETACH duplicate")


def verify(path: Path, key: bytes | None) -> None:
    with closing(file.connect(path, key)) as connection:
        if faults := damage(connection):
            raise StoreError(f"The copy failed its check, so it was not kept: {faults[0]}.")


def damage(connection: Any) -> list[str]:
    """What SQLite's own checks find wrong; empty for a sound file."""
    found = [row[0] for row in connection.execute("PRAGMA integrity_check(5)") if row[0] != "ok"]
    orphans = {row[0] for row in connection.execute("PRAGMA foreign_key_check")}
    return found + [f"rows of {table} point to nothing" for table in sorted(orphans)]
