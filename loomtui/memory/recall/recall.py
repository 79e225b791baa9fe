"""The recall service."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from loomtui.domain.projects import project_name
from loomtui.domain.records import Hit
from loomtui.domain.text import storable
from loomtui.memory.giving_way import GivingWay
from loomtui.memory.ledger import Ledger
from loomtui.memory.vectors import Vectors
from loomtui.settings.settings import Settings
from loomtui.store import uses
from loomtui.store.errors import StoreError
from loomtui.store.index import item_of
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.memory.recall.searcher import Searcher

MOST_HITS = 10_000
_TOUCHED = 3  # Lower hits were merely listed.


class Recall:
    def __init__(
        self, settings: Settings, store: Store, ledger: Ledger, vectors: Vectors, giving_way: GivingWay
    ) -> None:
        self._settings = settings
        self._store = store
        self._ledger = ledger
        self._vectors = vectors
        self._giving_way = giving_way
        self._searcher: Searcher | None = None

    async def search(
        self,
        query: str,
        k: int = 10,
        *,
        layers: Iterable[str] = (),
        as_of: datetime | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        author: str | None = None,
        source: str | None = None,
        kind: str | None = None,
        project: str | None = None,
        focus: str | None = None,
        remote: bool = False,
        touch: bool = True,
    ) -> list[Hit]:
        """At most `k` hits, best first.

        `as_of` hides what came later and judges claims as they stood then. `remote` leaves out what is local-only.
        `project` keeps only what belongs to it, and `focus` keeps what is general too.
        `touch` counts an access to the first hits, for their retention.
        """
        if k < 1 or not query.strip():
            return []
        searcher = await self._loaded()
        from loomtui.memory.recall.query import Query
        from loomtui.memory.recall.scope import Scope

        me, now = self._settings.config.me, as_of or self._settings.clock.now()
        read = Query.read(query, now, (me.name, *me.addresses))
        if not (read.words or read.periods):
            return []
        scope = Scope(
            layers=tuple(layers),
            as_of=as_of,
            since=since,
            until=until,
            author=author and storable(author),
            source=source and storable(source),
            kind=kind,
            project=project_name(project),
            focus=project_name(focus),
            remote=remote,
        )
        await self._ledger.catch_up()
        names = await self._store.read(searcher.names, read)
        space = await self._vectors.ready()
        clues, probe = await asyncio.gather(
            self._store.read(searcher.clues, read, names, now),
            self._vectors.probe_in(space, read.without([name.word for name in names])),
        )
        hits = await self._store.read(searcher.search, clues, probe, scope, min(k, MOST_HITS))
        if touch and hits:
            with suppress(StoreError):  # A full disk must not stop a search.
                await self._store.write(uses.touch, [item_of(hit.id) for hit in hits[:_TOUCHED]])
        return hits

    async def note(self) -> str | None:
        """Says so when recall runs on keywords only."""
        return await self._vectors.note()

    async def warm(self) -> None:
        """Load what the first search would have to wait for."""
        searcher = await self._loaded()
        while await self._store.read(searcher.catalog.load_some):
            await self._giving_way.wait()
        await self._vectors.probe("warm")

    async def _loaded(self) -> "Searcher":
        if self._searcher is None:
            made = await asyncio.to_thread(_new_searcher)  # NumPy's import would stall the event loop.
            self._searcher = self._searcher or made
        return self._searcher


def _new_searcher() -> "Searcher":
    from loomtui.memory.recall.searcher import Searcher

    return Searcher()
