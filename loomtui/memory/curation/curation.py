"""The curation service: claims from structure, then the model reader, and what is left for it to do."""

import asyncio

from loomtui.domain.errors import Refused
from loomtui.domain.progress import Report, unreported
from loomtui.memory import standing
from loomtui.memory.curation import structure
from loomtui.memory.reading.model.estimate import Estimate, estimate
from loomtui.memory.reading.model.reader import Curated, ModelReader
from loomtui.memory.recall.recall import Recall
from loomtui.memory.spending import Spending
from loomtui.models.errors import ModelError
from loomtui.settings.settings import Settings
from loomtui.store import claims, curation
from loomtui.store.curation import Queue
from loomtui.store.store import Store

_ARRIVALS = 2000  # records a transaction


class Curation:
    """Wherever `days` is taken, it stands in for `[curation] days`: how old a record may be and still be sent."""

    def __init__(self, settings: Settings, store: Store, spending: Spending, recall: Recall) -> None:
        self._settings = settings
        self._store = store
        self._spending = spending
        self._recall = recall
        self._running = asyncio.Lock()

    async def from_structure(self) -> int:
        """Take the claims that need no model from all new records, and return how many. Cheap when nothing is new."""
        stated = 0
        while await self._store.read(curation.has_arrivals):
            stated += await self._store.write(structure.read_arrivals, _ARRIVALS)
        return stated

    async def run(self, report: Report = unreported, limit: int | None = None, *, days: int | None = None) -> Curated:
        """Have the model read at most `limit` records. A model's failure is reported, never raised."""
        async with self._running:
            result = Curated(claims=await self.from_structure())
            if await self._store.read(claims.unsettled_topics):
                await self._store.write(standing.catch_up)
            model = await self._spending.model()
            queue = self._spending.queue(model, days)
            result.waiting = await self._store.read(curation.count_waiting, queue)
            if model is None:
                result.paused = await self._spending.why_not()
            elif result.waiting:
                reader = ModelReader(self._settings, self._store, self._spending, self._recall, model, result)
                try:
                    await reader.read(queue, result.waiting if limit is None else limit, report)
                except ModelError as error:
                    result.problems.append(str(error))
                except Refused as refusal:
                    result.paused = str(refusal)
                result.waiting = await self._store.read(curation.count_waiting, queue)
            return result

    async def estimate(self, *, days: int | None = None) -> Estimate:
        """What the waiting records would cost, whether or not the model has been allowed yet. It calls no model."""
        await self.from_structure()
        model = self._spending.configured()
        queue = self._spending.queue(model, days)
        size = await self._store.read(curation.size, queue)
        of_any_age = await self._store.read(curation.count_waiting, Queue(queue.remote))
        return await estimate(size, of_any_age - size.records, model, self._settings.config.curation)

    async def consent_needed(self) -> str | None:
        """The name of a remote model that has work waiting, and about which the user has not been asked."""
        if (model := await self._spending.unasked()) is None:
            return None
        return model.name if await self._store.read(curation.count_waiting, self._spending.queue(model), 1) else None

    async def consent(self, yes: bool | None) -> None:
        await self._spending.consent(yes)

    async def failures(self) -> dict[str, int]:
        return await self._store.read(curation.failures)

    async def retry(self) -> int:
        """Queue again the records that the model could not handle."""
        return await self._store.write(curation.retry)
