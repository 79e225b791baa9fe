"""The open store: one connection that writes and one that reads, each on a thread of its own."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import aiosqlite

from loomtui.settings.paths import make_private_folder
from loomtui.settings.settings import Settings
from loomtui.store import backups, file
from loomtui.store.db import Db
from loomtui.store.errors import StoreError, plain_errors
from loomtui.store.keys import Key, Prompt, find_key
from loomtui.store.readying import make_ready

P = ParamSpec("P")
T = TypeVar("T")

_POLL_SECONDS = 0.5


class _Connection(aiosqlite.Connection):
    """Runs a whole function on the connection's thread. A cancelled caller cannot leave half a transaction."""

    def __init__(self, settings: Settings, key: Key) -> None:
        super().__init__(lambda: file.connect(settings.paths.store, key.secret), 64)
        self._settings = settings
        self._db: Db | None = None

    async def call(self, begin: str | None, function: Callable[[Db], T]) -> T:
        if self._connection is None:
            raise StoreError("The store is closed.")
        result: T = await self._execute(self._transact, begin, function)  # type: ignore[no-untyped-call]
        return result

    def _transact(self, begin: str | None, function: Callable[[Db], T]) -> T:
        db = self._db = self._db or Db(self._conn, self._settings.clock)
        with plain_errors(self._settings.paths.store):
            try:
                if begin:
                    db.run(begin)
                result = function(db)
                db.connection.commit()
                return result
            finally:
                db.connection.rollback()


class Store:
    def __init__(self, key: Key, reader: _Connection, writer: _Connection, *, created: bool) -> None:
        self.key = key
        self.created = created
        self._reader = reader
        self._writer = writer
        self._watchers: set[asyncio.Event] = set()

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
            yield cls(key, reader, writer, created=created)

    async def read(self, query: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `query` on one snapshot. It never waits for a writer."""
        return await self._reader.call("BEGIN", lambda db: query(db, *args, **kwargs))

    async def write(self, change: Callable[Concatenate[Db, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `change` wholly or not at all. When this returns, it is on disk."""
        try:
            return await self._writer.call("BEGIN IMMEDIATE", lambda db: change(db, *args, **kwargs))
        finally:
            for watcher in self._watchers:
                watcher.set()

    async def maintain(self, work: Callable[[Db], T]) -> T:
        """Run what SQLite allows only outside a transaction, such as a checkpoint or a backup."""
        return await self._writer.call(None, work)

    async def changes(self) -> AsyncGenerator[None, None]:
        """Yields at once, then after each commit by this or any other process. Bursts arrive as one."""
        written = asyncio.Event()
        self._watchers.add(written)
        seen: Any = None
        try:
            while True:
                written.clear()
                version = await self._reader.call(None, lambda db: db.value("PRAGMA data_version"))
                if version != seen:
                    seen = version
                    yield
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await written.wait()
        finally:
            self._watchers.discard(written)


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
