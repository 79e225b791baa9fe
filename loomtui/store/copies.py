"""Backups and exports of a store that is open. Writers carry on meanwhile."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from loomtui.domain.errors import LoomError, Refused
from loomtui.settings.paths import make_private_folder, replace_durably
from loomtui.settings.settings import Settings
from loomtui.store import audit, backups, file, transfer
from loomtui.store.db import Db
from loomtui.store.errors import StoreError, plain_errors
from loomtui.store.store import Store

T = TypeVar("T")


class Copies:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    async def backup(self, target: str | Path | None = None) -> Path:
        """`target` is a new file or a folder. By default, the backups folder."""

        def write(db: Db) -> Path:
            with self._in_turn():
                backups.copy(
                    db.connection, self._store.key.secret, path := self._backup_path(Path(target) if target else None)
                )
            return path

        path = await self._apart(write)
        await self._note("store.backed_up", path)
        return path

    async def export(self, target: str | Path) -> dict[str, int]:
        def write(db: Db) -> dict[str, int]:
            path = self._free(Path(target), may_hold=b'{"loomtui_export"')
            with self._in_turn(), backups.building(path) as partial:
                partial.touch(mode=0o600)
                with partial.open("wb") as out:
                    counts = _dump(db, out)
                replace_durably(partial, path)
            return counts

        counts = await self._apart(write)
        await self._note("store.exported", Path(target))
        return counts

    async def export_to(self, out: BinaryIO) -> None:
        await self._apart(lambda db: _dump(db, out))
        await asyncio.to_thread(out.flush)
        await self._note("store.exported", None)

    async def _note(self, event: str, path: Path | None) -> None:
        """Record a copy in the store. The copy is whole by now, so a store that cannot be written is no failure."""
        try:
            await self._store.write(_note, event, path)
        except StoreError:
            self._store.on_notice(
                "The store itself cannot be written, so this copy is not in the audit log and `forget` may not list it."
            )

    def _in_turn(self) -> AbstractContextManager[None]:
        """Two copies that are made at once could choose the same name."""
        paths = self._settings.paths
        with suppress(LoomError):  # A home that is full or read-only is the very time to copy it elsewhere.
            make_private_folder(paths.backups)
        return file.one_at_a_time(paths.backups if paths.backups.is_dir() else paths.data)

    def _backup_path(self, target: Path | None) -> Path:
        dated = backups.dated_path(self._settings.paths, self._settings.clock.now())
        return self._free(dated if target is None else target / dated.name if target.is_dir() else target)

    def _free(self, path: Path, may_hold: bytes | None = None) -> Path:
        """Nothing is overwritten but an earlier export."""
        path = path.expanduser().resolve()
        if path.exists():
            if may_hold and path.is_file() and path != self._settings.paths.store.resolve():
                with path.open("rb") as existing:
                    if existing.read(len(may_hold)) in (may_hold, b""):
                        return path
            raise Refused(f"{path} already exists. Choose another name.")
        return path

    async def _apart(self, work: Callable[[Db], T]) -> T:
        """On a connection of its own, since this may take long."""

        def run() -> T:
            path = self._settings.paths.store
            with plain_errors(path), closing(file.connect(path, self._store.key.secret)) as connection:
                return work(Db(connection, self._settings.clock))

        return await asyncio.to_thread(run)


def _dump(db: Db, out: BinaryIO) -> dict[str, int]:
    db.run("BEGIN")
    return transfer.dump(db, out)


def _note(db: Db, event: str, path: Path | None) -> None:
    if path:
        backups.note(db, path.expanduser().resolve())
    audit.append(db, db.now, event, "user")
