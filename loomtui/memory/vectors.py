"""Gives each passage of every item a vector, all from one model.

The work is queued in the store, so any process can carry it on.
"""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.text import count
from loomtui.memory import spans
from loomtui.models.errors import EmbedderUnavailable
from loomtui.models.models import Models
from loomtui.store import vectors
from loomtui.store.errors import StoreError
from loomtui.store.store import Store
from loomtui.store.vectors import Space

if TYPE_CHECKING:
    from loomtui.models.embedding.embedder import Embedder, Matrix

_BATCH = 128
_FEW = 16  # so few that a search embeds them on its way
# Models differ widely in the cosine that means "unrelated", so each is measured on these.
_UNRELATED = (
    "The invoice is due at the end of the month.",
    "Octopuses have three hearts.",
    "Could you water my tomatoes?",
    "The compiler rejects this cast.",
    "She played the cello as a child.",
    "Snow closed the mountain pass.",
)


@dataclass(frozen=True, slots=True)
class Probe:
    """A query's vector, in the space of the stored ones."""

    space: Space
    vector: bytes


class Vectors:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._filling = asyncio.Lock()
        self._problem: str | None = None

    async def fill(self, report: Report = unreported, limit: int | None = None) -> int:
        """Embed what lacks a vector, and return how many. Without the model the work stays queued; see `note`."""
        async with self._filling:
            embedder = self._models.embedder
            if embedder is None or not (total := await self._waiting(embedder)):
                return 0
            done = 0
            try:
                await embedder.fetch(report)
                space = await self._space(embedder) or await self._adopt(embedder)
                while (limit is None or done < limit) and embedder is self._models.embedder:
                    if (stored := await self._fill_batch(embedder, space)) is None:
                        break
                    done += stored
                    if total > _FEW:
                        report(Progress("Embedding", done, max(done, total)))
                self._problem = None
            except EmbedderUnavailable as error:
                self._problem = str(error)
            return done

    async def probe(self, query: str) -> Probe | None:
        """None when this query must run on keywords alone."""
        return await self.probe_in(await self.ready(), query)

    async def ready(self) -> Space | None:
        """The part of `probe` that needs the store."""
        embedder = self._models.embedder
        if embedder is None:
            return None
        try:
            await self._top_up(embedder)
        except EmbedderUnavailable as error:
            self._problem = str(error)
            return None
        return await self._space(embedder)

    async def probe_in(self, space: Space | None, query: str) -> Probe | None:
        """The part of `probe` that needs the model, and so can run while the store is being read."""
        embedder = self._models.embedder
        if embedder is None or space is None or space.model != embedder.identity:
            return None
        try:
            if not await embedder.reads(query):
                return None
            rows = await embedder.queries([query])
            if rows.shape[1] != space.dimensions:
                await self._adopt(embedder)
                return None
        except EmbedderUnavailable as error:
            self._problem = str(error)
            return None
        self._problem = None
        return Probe(space, _quantised(rows)[0])

    async def note(self) -> str | None:
        """What a user should know when recall cannot use vectors, or not for everything."""
        embedder = self._models.embedder
        if embedder is None:
            return "Recall runs on keywords only: the config turns the embedding model off."
        waiting = await self._waiting(embedder)
        if self._problem:
            return f"Recall runs on keywords only. {self._problem} A later ingest or tick fills in the vectors."
        if waiting and await self._space(embedder) is None:
            return "Recall runs on keywords only until an ingest or tick has filled in the vectors."
        if waiting > _FEW:
            return f"{count(waiting, 'item')} can be found by keywords only until a tick has filled in their vectors."
        return None

    async def _space(self, embedder: "Embedder") -> Space | None:
        space = await self._store.read(vectors.space)
        return space if space and space.model == embedder.identity else None

    async def _waiting(self, embedder: "Embedder") -> int:
        waiting = await self._store.read(vectors.count_waiting, embedder.remote)
        return waiting if await self._space(embedder) else waiting + await self._store.read(vectors.count_stored)

    async def _adopt(self, embedder: "Embedder") -> Space:
        """The old vectors go only once the new model has shown that it works."""
        queries, passages = await embedder.queries(_UNRELATED[:3]), await embedder.passages(_UNRELATED[3:])
        baseline = min(max(float((queries @ passages.T).mean()), 0.0), 0.9)
        return await self._store.write(vectors.adopt, Space(embedder.identity, passages.shape[1], baseline))

    async def _fill_batch(self, embedder: "Embedder", space: Space, size: int = _BATCH) -> int | None:
        """Takes whole items until it has `size` passages."""
        waiting = await self._store.read(vectors.next_waiting, embedder.remote, size, spans.READ)
        texts: list[str] = []
        places: dict[int, slice] = {}
        for item, (heading, text) in waiting.items():
            if len(texts) < size:
                first = len(texts)
                texts += passage_texts(heading, text) if item > 0 else [text]
                places[item] = slice(first, len(texts))
        if not texts:
            return None
        rows = await embedder.passages(texts)
        if rows.shape[1] != space.dimensions:  # Another model now answers to the same name.
            await self._adopt(embedder)
            return None
        made = _quantised(rows)
        return await self._store.write(vectors.put, space, [(item, b"".join(made[at])) for item, at in places.items()])

    async def _top_up(self, embedder: "Embedder") -> None:
        """So that what was remembered a moment ago is found by meaning too."""
        if self._filling.locked() or not 0 < await self._waiting(embedder) <= _FEW:
            return
        try:
            space = await self._space(embedder) or await self._adopt(embedder)
            for _claims_then_records in range(2):
                await self._fill_batch(embedder, space, 2 * _FEW)
        except StoreError:
            pass  # A full disk must not stop a search.


def passage_texts(heading: str, text: str) -> list[str]:
    """Each passage is embedded under its record's subject or title, which says what "it" is."""
    return [f"{heading}\n{text[start:end]}".lstrip("\n") or "-" for start, end in spans.spans(text)]


def _quantised(rows: "Matrix") -> list[bytes]:
    """Each row scaled to fill a signed byte, which leaves its cosines as they are, and padded to whole sketch bytes."""
    import numpy as np

    scaled = np.rint(rows * (127 / np.abs(rows).max(axis=1, keepdims=True).clip(min=1e-12))).astype(np.int8)
    return [row.tobytes() for row in np.pad(scaled, ((0, 0), (0, -rows.shape[1] % 8)))]
