"""The open store: one connection that writes and one that reads, each on a thread of its own."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

import aiosqlite

from loomtui.settings.paths import make_private_folder
from loomtui.settings.settings import Settings
from loomtui.store import backups, file, turns
from loomtui.store.changes import Changes, Commits
from loomtui.store.db import Db
from loomtui.store.errors import StoreError, plain_errors
from loomtui.store.keys import Key, Prompt, find_key
from loomtui.store.readying import make_ready

P = ParamSpec("P")
T = TypeVar("T")

_GRACE = 2.0  # seconds for which a write still waits for its turn once its caller is cancelled


class _Connection(aiosqlite.Connection):
    """Runs a whole function on the connection's thread. A cancelled caller cannot leave half a transaction."""

    def __init__(self, settings: Settings, key: Key) -> None:
        super().__init__(lambda: file.connect(settings.paths.store, key.secret), 64)
        self._settings = settings
        self._db: Db | None = None

    async def call(self, begin: Callable[[Db], object] | None, function: Callable[[Db], T]) -> T:
        if self._connection is None:
            raise StoreError("The store is closed.")
        result: T = await self._execute(self._transact, begin, function)  # type: ignore[no-untyped-call]
        return result

    def _transact(self, begin: Callable[[Db], object] | None, function: Callable[[Db], T]) -> T:
        db = self._db = self._db or Db(self._conn, self._settings.clock)
        with plain_errors(self._settings.paths.store):
            try:
                if begin:
                    begin(db)
                result = function(db)
                db.connection.commit()
                return result
            finally:
                db.connection.rollback()


class Store:
    """Set `on_notice` to get the lines that the user should see but that are no errors, such as of a long wait."""

    def __init__(
        self, path: Path, key: Key, reader: _Connection, writer: _Connection, version: int, *, created: bool
    ) -> None:
        self.on_notice: Callable[[str], object] = lambda line: None
        self._path = path
        self._stopping_since: float | None = None  # when a write that had been cancelled first found the store busy
        self.key = key
        self.created = created
        self._reader = reader
        self._writer = writer
        self._rows_changed = [0, 0]  # by writes and by jottings
        self._changes = Changes(self._commits, Commits(version, *self._rows_changed))

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, prompt: Prompt | None = None) -> AsyncIterator[Self]:
        """Creates the store on first use. `prompt` asks for a passphrase, where there is a terminal to ask on."""
        path = settings.paths.store
        make_private_folder(path.parent)
        backups.sweep(settings.paths)
        async with AsyncExitStack() as stack:
            stack.enter_context(file.in_use(path))
            with plain_errors(path):
                key, created = _prepare(settings, prompt)
                reader = await stack.enter_async_context(_Connection(settings, key))
                writer = await stack.enter_async_context(_Connection(settings, key))
            assert isinstance(reader, _Connection) and isinstance(writer, _Connection)
            await reader.call(None, lambda db: db.run("PRAGMA query_only = ON"))
            store = cls(path, key, reader, writer, await writer.call(None, _version), created=created)
            stack.callback(store._changes.stop)
            yield store

    async def read(self, query: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `query` on one snapshot. It never waits for a writer."""
        return await self._reader.call(lambda db: db.run("BEGIN"), lambda db: query(db, *args, **kwargs))

    async def write(self, change: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `change` wholly or not at all. When this returns, it is on disk."""
        return await self._write(lambda db: change(db, *args, **kwargs))

    async def jot(self, change: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """As `write`, for text that is still being written, which this process shows without reading it back."""
        return await self._write(lambda db: change(db, *args, **kwargs), jotting=True)

    async def maintain(self, work: Callable[[Db], T]) -> T:
        """Run what SQLite allows only outside a transaction, such as a checkpoint or a backup."""
        return await self._change(None, work)

    def changes(self, *, jottings: bool = True) -> AsyncGenerator[None, None]:
        """Yields at once, then after each commit by this or any other process. Bursts arrive as one."""
        return self._changes.watch(jottings)

    async def _write(self, change: Callable[[Db], T], *, jotting: bool = False) -> T:
        """A cancelled caller's write is still made if its turn comes soon, but it cannot hold up the exit."""
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        cancelled = bool(task and task.cancelling())  # It is tidying up on its way out.

        def give_up() -> bool:
            if not cancelled:
                return False
            self._stopping_since = self._stopping_since or time.monotonic()
            return time.monotonic() - self._stopping_since > _GRACE

        def say_so() -> None:
            if not cancelled:
                loop.call_soon_threadsafe(self.on_notice, turns.WAITING)

        def begin(db: Db) -> None:
            turns.begin_writing(db, self._path, give_up, say_so)
            self._stopping_since = None

        try:
            return await self._change(begin, change, jotting=jotting)
        except asyncio.CancelledError:
            cancelled = True
            raise
        except StoreError:
            if cancelled and self._stopping_since:
                raise asyncio.CancelledError from None
            raise

    async def _change(
        self, begin: Callable[[Db], None] | None, change: Callable[[Db], T], *, jotting: bool = False
    ) -> T:
        def counted(db: Db) -> T:
            before = db.connection.total_changes
            result = change(db)
            self._rows_changed[jotting] += db.connection.total_changes - before
            return result

        try:
            return await self._writer.call(begin, counted)
        finally:
            self._changes.nudge()

    async def _commits(self) -> Commits:
        """A connection's version moves only with the commits of others."""
        return await self._writer.call(None, lambda db: Commits(_version(db), *self._rows_changed))


def _version(db: Db) -> int:
    return int(db.value("PRAGMA data_version"))


def _prepare(settings: Settings, prompt: Prompt | None) -> tuple[Key, bool]:
    path = settings.paths.store
    try:
        with file.one_at_a_time(path.parent):  # Two first starts can race.
            created = file.is_new(path)
            key = find_key(settings, prompt)
            make_ready(settings, key)
    except OSError as error:
        raise StoreError(f"Cannot open {path}: {error.strerror}.") from error
    return key, created
