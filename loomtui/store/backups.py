"""Verified copies of the store, made while it is in use. A backup has the store's key."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loomtui.settings.paths import Paths, make_private_folder, replace_durably
from loomtui.store import file, meta
from loomtui.store.db import Db
from loomtui.store.errors import StoreError, plain_errors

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
    make_private_folder(target.parent)
    partial = target.with_name(f".{target.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        with plain_errors(target):
            duplicate = file.connect(partial, key)
            try:
                connection.backup(duplicate)
                duplicate.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
                if faults := damage(duplicate):
                    raise StoreError(f"The copy failed its check, so it was not kept: {faults[0]}")
            finally:
                duplicate.close()
        replace_durably(partial, target)
    except OSError as error:
        raise StoreError(f"Cannot write {target}: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def damage(connection: Any) -> list[str]:
    """What SQLite's own checks find wrong; empty for a sound file."""
    found = [row[0] for row in connection.execute("PRAGMA integrity_check(5)") if row[0] != "ok"]
    orphans = {row[0] for row in connection.execute("PRAGMA foreign_key_check")}
    return found + [f"rows of {table} point to nothing" for table in sorted(orphans)]
