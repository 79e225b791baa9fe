"""The user's connectors: their set-up, health, trust and syncing."""

import asyncio
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from loomtui.connectors import kinds
from loomtui.connectors.acting import Acting, use
from loomtui.connectors.credentials import Credentials, secret_name
from loomtui.connectors.protocol import Connector, Cursor, setup_of, source_of
from loomtui.domain.actions import Actor, Level
from loomtui.domain.errors import BadInput, LoomError, NotFound
from loomtui.domain.progress import Report, unreported
from loomtui.memory.memory import Memory
from loomtui.settings.settings import Settings
from loomtui.store import audit, connectors
from loomtui.store.db import Db
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.connectors.syncing import Synced

LADDER = {
    Level.OBSERVE: "only reads",
    Level.DRAFT: "may also save drafts and notes",
    Level.ASK: "may also send and answer, each time after your approval",
    Level.AUTO: "may also send and answer unasked, where your authority rules allow it",
}
_TICK_SECONDS = 20  # a backlog is read over several ticks


@dataclass(frozen=True, slots=True)
class ConnectorStatus:
    name: str
    kind: str
    trust: Level
    ok: bool
    last_sync: datetime | None = None
    error: str | None = None
    retry_at: datetime | None = None
    skipped: str | None = None
    actions: tuple[str, ...] = ()

    @property
    def health(self) -> str:
        return "failing" if not self.ok else "ok" if self.last_sync else "new"


class Connectors:
    def __init__(self, settings: Settings, store: Store, secrets: Secrets, memory: Memory) -> None:
        self._settings = settings
        self._store = store
        self._secrets = secrets
        self._memory = memory
        self._syncing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._running: set[asyncio.Task[Synced | None]] = set()
        self._config_version = 0

    async def sync(
        self, name: str | None = None, *, due_only: bool = False, report: Report = unreported
    ) -> list["Synced"]:
        """Polls side by side. A source that fails says so in its result and its status; nothing is raised for it."""
        if name:
            self._table(name)
        names = [name] if name else list(self._tables)
        tasks = [asyncio.create_task(self._sync(each, due_only, report)) for each in names]
        self._running.update(tasks)
        try:
            return [result for result in await asyncio.gather(*tasks) if result]
        finally:
            self._running.difference_update(task for task in tasks if task.done())

    async def status(self) -> list[ConnectorStatus]:
        return [await self._status(name) for name in self._tables]

    def trust(self, name: str) -> Level:
        """A connector that is gone, or whose trust is misspelt, may do nothing."""
        written = self._tables.get(name, {}).get("trust")
        return next((level for level in LADDER if level == written), Level.OBSERVE)

    async def set_trust(self, name: str, level: Level, channel: str = "command") -> None:
        self._table(name)
        if level not in LADDER:
            raise BadInput(f"A connector's trust is one of {', '.join(LADDER)}.")
        change = {"from": self.trust(name), "to": level, "channel": channel}
        self._settings.update({f"connectors.{name}.trust": str(level)})
        await self._audit("connector.trust", name, change)

    def offering(self, action_kind: str, source: str | None = None) -> str | None:
        """The connector that read `source` if it can do this; otherwise the most trusted one that can."""
        able = []
        for name in self._tables:
            with suppress(LoomError):
                if action_kind in (connector := self._build(name)).actions:
                    able.append((source_of(connector) != source, -list(LADDER).index(self.trust(name)), name))
        return min(able, key=lambda ranked: ranked[:2])[2] if able else None

    def cursors(self, db: Db, action_kind: str) -> dict[str, Cursor]:
        """Each connector that can do this, with what it noted at its last sync."""
        found = {}
        for name in self._tables:
            with suppress(LoomError):
                if action_kind in (connector := self._build(name)).actions:
                    found[name] = connectors.get(db, name, setup_of(connector)).cursor
        return found

    def actor(self, name: str) -> Actor:
        return Acting(self._build(name))

    async def test(self, name: str) -> str:
        connector = self._build(name)
        return await use(connector, connector.test())

    def needs_secret(self, name: str, table: dict[str, Any]) -> bool:
        return self._build(name, table).needs_secret

    async def add(self, name: str, table: dict[str, Any], secret: str | None = None, channel: str = "command") -> str:
        """Saves nothing unless the connection works. Returns what the test found."""
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise BadInput("A connector's name is up to 40 letters, digits, - and _, such as `work`.")
        if taken := [other for other in self._tables if secret_name(other) == secret_name(name)]:
            raise BadInput(f"There is already a connector {taken[0]}. Remove it first, or choose another name.")
        connector = self._build(name, table, secret)
        found = await use(connector, connector.test())
        if secret:
            await self._secrets.set(secret_name(name), secret)
        self._settings.update({f"connectors.{name}": table})
        await self._audit("connector.added", name, {"kind": table["kind"], "to": self.trust(name), "channel": channel})
        return found

    async def remove(self, name: str, channel: str = "command") -> None:
        """Its settings, secret and cursor go. What it read stays in memory."""
        self._table(name)
        self._settings.update({f"connectors.{name}": None})
        await self._secrets.remove(secret_name(name))
        await self._store.write(connectors.delete, name)
        await self._audit("connector.removed", name, {"channel": channel})

    async def close(self) -> None:
        """Stops the syncs that are under way, before the store closes under them."""
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    @property
    def _tables(self) -> dict[str, dict[str, Any]]:
        """Trust that a command has lowered must bind an app that is already open, so the file is watched."""
        with suppress(OSError, LoomError):  # A file that is half edited leaves the last good settings in force.
            if (version := self._settings.paths.config.stat().st_mtime_ns) != self._config_version:
                self._config_version = version
                self._settings.reload()
        return self._settings.config.connectors

    def _table(self, name: str) -> dict[str, Any]:
        if (table := self._tables.get(name)) is None:
            raise NotFound(f"There is no connector {name}. `loomtui connect list` shows them.")
        return table

    def _build(self, name: str, table: dict[str, Any] | None = None, secret: str | None = None) -> Connector[Any]:
        options = kinds.options_from(table or self._table(name))
        return kinds.load(options.kind)(name, options, self._settings, Credentials(name, self._secrets, secret))

    async def _sync(self, name: str, due_only: bool, report: Report) -> "Synced | None":
        from loomtui.connectors.syncing import Sync, Synced, is_due  # slow to import

        if due_only and self._syncing[name].locked():
            return None
        async with self._syncing[name]:
            try:
                connector = self._build(name)
            except LoomError as error:
                return Synced(name, error=self._misconfigured(name, error))
            state = await self._store.read(connectors.get, name, setup_of(connector))
            if due_only and not is_due(connector, state, self._settings.clock.now()):
                return None
            try:
                sync = Sync(connector, state, self._store, self._memory.intake)
                return await sync.run(report, _TICK_SECONDS if due_only else None)
            finally:
                await connector.close()

    async def _status(self, name: str) -> ConnectorStatus:
        known = (name, str(self._table(name).get("kind", "?")), self.trust(name))
        try:
            connector = self._build(name)
        except LoomError as error:
            return ConnectorStatus(*known, ok=False, error=self._misconfigured(name, error))
        state = await self._store.read(connectors.get, name, setup_of(connector))
        return ConnectorStatus(
            *known,
            ok=state.error is None,
            last_sync=state.last_sync,
            error=state.error,
            retry_at=state.retry_at,
            skipped=state.skipped,
            actions=tuple(sorted(connector.actions)),
        )

    def _misconfigured(self, name: str, error: LoomError) -> str:
        return f"[connectors.{name}] in {self._settings.paths.config}: {error}"

    async def _audit(self, event: str, name: str, detail: dict[str, Any]) -> None:
        await self._store.write(lambda db: audit.append(db, db.now, event, "user", name, detail))
