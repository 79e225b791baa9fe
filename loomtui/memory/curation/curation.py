"""The curation service. Its queue is in the store, so any process can carry on where another stopped."""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta

from loomtui.domain.claims import CURRENT, Claim, Status
from loomtui.domain.errors import Refused
from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.records import Layer, Record
from loomtui.memory import standing
from loomtui.memory.curation import findings, structure
from loomtui.memory.curation.request import Request, claims_that_fit, records_that_fit
from loomtui.memory.recall.recall import Recall
from loomtui.memory.spending import Spending
from loomtui.models.errors import MalformedOutput, ModelError, Rejected, WindowExceeded
from loomtui.models.model import Model
from loomtui.settings.settings import Settings
from loomtui.store import audit, claims, curation
from loomtui.store.db import Db
from loomtui.store.store import Store

_ARRIVALS = 2000  # records a transaction
_RECORDS_A_REQUEST = 16
_INSTRUCTION_TOKENS = 1400  # the prompt and the schema
_MOST_TOKENS, _FEWEST_TOKENS = 4000, 250
_FAILURES_IN_A_ROW = 3
_LEASE = timedelta(minutes=10)
_STANDING = CURRENT | {Status.PROPOSED}


@dataclass(slots=True)
class Curated:
    read: int = 0  # records that a model read
    claims: int = 0  # stated or confirmed, from structure too
    dropped: int = 0  # what the model gave that failed a check
    failed: int = 0  # records that the model could not handle
    waiting: int = 0
    problems: list[str] = field(default_factory=list)
    paused: str | None = None  # why the rest waits, where that is no fault


class Curation:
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

    async def run(self, report: Report = unreported, limit: int | None = None) -> Curated:
        """Curate at most `limit` records, newest first. A model's failure is reported, never raised."""
        async with self._running:
            result = Curated(claims=await self.from_structure())
            if await self._store.read(claims.unsettled_topics):
                await self._store.write(standing.catch_up)
            model = await self._spending.model()
            result.waiting = await self._store.read(curation.count_waiting, bool(model and model.remote))
            if model is None:
                result.paused = await self._spending.why_not()
            elif result.waiting:
                try:
                    await self._work(model, result, report, result.waiting if limit is None else limit)
                except ModelError as error:
                    result.problems.append(str(error))
                except Refused as refusal:
                    result.paused = str(refusal)
                result.waiting = await self._store.read(curation.count_waiting, model.remote)
            return result

    async def consent_needed(self) -> str | None:
        """The name of a remote model that has work waiting, and about which the user has not been asked."""
        if (model := await self._spending.unasked()) is None:
            return None
        return model.name if await self._store.read(curation.any_waiting, True) else None

    async def consent(self, yes: bool | None) -> None:
        await self._spending.consent(yes)

    async def failures(self) -> dict[str, int]:
        return await self._store.read(curation.failures)

    async def retry(self) -> int:
        """Queue again the records that the model could not handle."""
        return await self._store.write(curation.retry)

    async def _work(self, model: Model, result: Curated, report: Report, limit: int) -> None:
        info = await model.info()
        budget = max(min(info.window - min(info.max_output, 2048) - _INSTRUCTION_TOKENS, _MOST_TOKENS), _FEWEST_TOKENS)
        failures = 0
        while failures < _FAILURES_IN_A_ROW and (left := limit - result.read - result.failed) > 0:
            report(Progress(f"Curating with {model.name}", result.read + result.failed, min(limit, result.waiting)))
            if not (batch := await self._store.write(self._take, model.remote, min(left, _RECORDS_A_REQUEST), budget)):
                return
            ids = [record.id for record in batch]
            try:
                await self._read(batch, model.remote, budget, result)
                failures = 0
            except (MalformedOutput, Rejected) as error:
                if isinstance(error, WindowExceeded) and budget > _FEWEST_TOKENS:
                    budget = max(budget // 2, _FEWEST_TOKENS)
                    continue
                await self._store.write(_give_up, ids, model.name, error)
                result.failed += len(ids)
                result.problems.append(f"{', '.join(ids)}: {error}")
                failures += 1
            finally:
                await self._store.write(curation.take, ids, None)

    def _take(self, db: Db, remote: bool, most: int, budget: int) -> list[Record]:
        batch = records_that_fit(curation.next_waiting(db, remote, most), budget)
        if not self._settings.clock.stopped:  # A killed process's lease would never end.
            curation.take(db, (record.id for record in batch), db.now + _LEASE)
        return batch

    async def _read(self, batch: list[Record], remote: bool, budget: int, result: Curated) -> None:
        earlier = await self._store.read(curation.said_before, batch[0], remote, 2)
        known = claims_that_fit(await self._related_claims(batch, remote), budget)
        request = Request(batch, earlier, known, budget)
        messages = request.messages(self._settings.config.me.name)
        found = await self._spending.ask(messages, findings.Findings, local_only=request.local_only)

        def keep(db: Db) -> list[str]:
            read = {record.id: record for record in batch}
            curation.finish(db, read)
            return findings.store(db, found, read, {claim.id for claim in known}, mixed=request.mixed)

        stated = await self._store.write(keep)
        result.read += len(batch)
        result.claims += len(stated)
        result.dropped += len(found.claims) - len(stated)

    async def _related_claims(self, batch: list[Record], remote: bool) -> list[Claim]:
        """Those most like each record, then hypotheses, since evidence need not resemble them, then the latest."""
        scores: dict[str, float] = {}
        for record in batch:
            query = f"{record.title or ''} {record.text[:1000]}"
            for hit in await self._recall.search(query, 5, layers=[Layer.INTERPRETATION], remote=remote, touch=False):
                scores[hit.id] = max(hit.score, scores.get(hit.id, 0))
        alike = await self._store.read(claims.many, scores)
        others = await self._store.read(curation.latest_claims, 40)
        ranked = sorted(alike.values(), key=lambda claim: -scores[claim.id])
        ranked += [claim for claim in others if claim.id not in alike]
        return [claim for claim in ranked if claim.status in _STANDING and not (remote and claim.local_only)]


def _give_up(db: Db, ids: list[str], model: str, error: ModelError) -> None:
    """The error's own words may quote a record, so they are shown but not stored."""
    reason = f"{model} {'gave malformed output' if isinstance(error, MalformedOutput) else 'refused the request'}"
    curation.fail(db, ids, reason)
    audit.append(db, db.now, "curation.failed", "curation", ids[0], {"records": len(ids), "reason": reason})
