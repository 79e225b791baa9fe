"""Works through the queue with a model. It is in the store, so any process can carry on where another stopped."""

from dataclasses import dataclass, field
from datetime import timedelta

from loomtui.domain.progress import Progress, Report
from loomtui.memory.reading.model import batching, known
from loomtui.memory.reading.model.answer import Answer
from loomtui.memory.reading.model.batching import Room
from loomtui.memory.reading.model.keeping import Check, Keeper
from loomtui.memory.reading.model.request import Request
from loomtui.memory.recall.recall import Recall
from loomtui.memory.spending import ShareSpent, Spending
from loomtui.models.errors import MalformedOutput, ModelError, Rejected, WindowExceeded
from loomtui.models.model import Model
from loomtui.settings.settings import Settings
from loomtui.store import audit, curation
from loomtui.store.curation import Queue
from loomtui.store.db import Db
from loomtui.store.store import Store

_FAILURES_IN_A_ROW = 3
_LEASE = timedelta(minutes=10)


@dataclass(slots=True)
class Curated:
    read: int = 0  # records that a model read
    claims: int = 0  # stated, confirmed or settled, from structure too
    dropped: int = 0  # acts that the model gave and that failed a check
    failed: int = 0  # records that the model could not handle
    waiting: int = 0
    checks: list[Check] = field(default_factory=list)  # each act that was dropped or demoted
    problems: list[str] = field(default_factory=list)
    paused: str | None = None  # why the rest waits, where that is no fault


@dataclass(slots=True)
class ModelReader:
    _settings: Settings
    _store: Store
    _spending: Spending
    _recall: Recall
    _model: Model
    _result: Curated

    async def read(self, queue: Queue, limit: int, report: Report) -> None:
        """Once older records have had their share of the cap, it goes on with the new ones alone."""
        try:
            await self._work(queue, limit, report)
        except ShareSpent as refusal:
            self._result.paused = str(refusal)
            await self._work(batching.younger(queue, self._settings.clock.now() - batching.NEW), limit, report)

    async def _work(self, queue: Queue, limit: int, report: Report) -> None:
        result, room, failures = self._result, Room.within(await self._model.info()), 0
        while failures < _FAILURES_IN_A_ROW and (done := result.read + result.failed) < limit:
            report(Progress(f"Reading with {self._model.name}", done, min(limit, result.waiting)))
            request = await self._store.write(self._take, queue, room, limit - done)
            if request is None:
                return
            try:
                await self._ask(request, room)
                failures = 0
            except (MalformedOutput, Rejected) as error:
                if isinstance(error, WindowExceeded) and (smaller := room.halved()):
                    room = smaller
                    continue
                failures += 1
                await self._set_aside(request, error)
            finally:
                await self._store.write(curation.take, request.ids, None)

    def _take(self, db: Db, queue: Queue, room: Room, most: int) -> Request | None:
        request = batching.next_request(db, queue, room, most, self._settings.config.me)
        if request and not self._settings.clock.stopped:  # A killed process's lease would never end.
            curation.take(db, request.ids, db.now + _LEASE)
        return request

    async def _ask(self, request: Request, room: Room) -> None:
        user, written = self._settings.config.me.name, request.new[0].record.time
        request.known = await known.choose(self._store, self._recall, request, room.claims)
        answer = await self._spending.ask(
            request.messages(user),
            Answer,
            max_tokens=room.answer_for(request),
            local_only=request.local_only,
            for_new_mail=written is not None and written >= self._settings.clock.now() - batching.NEW - _LEASE,
            explained=True,
        )
        kept = await self._store.write(lambda db: Keeper(db, request, answer, self._model.name, user).keep())
        self._result.read += kept.records
        self._result.claims += kept.claims
        self._result.checks += kept.checks
        self._result.dropped += sum(check.outcome == "dropped" for check in kept.checks)

    async def _set_aside(self, request: Request, error: ModelError) -> None:
        """One mail that the model chokes on must not take the others in its request with it."""
        if len(request.conversations) > 1:
            await self._store.write(curation.read_alone, request.ids)
            return
        await self._store.write(_give_up, request.ids, self._model.name, error)
        self._result.failed += len(request.ids)
        self._result.problems.append(f"{', '.join(request.ids[:10])}: {error}")


def _give_up(db: Db, ids: list[str], model: str, error: ModelError) -> None:
    """The error's own words may quote a record, so they are shown but not stored."""
    reason = f"{model} {'gave malformed output' if isinstance(error, MalformedOutput) else 'refused the request'}"
    curation.fail(db, ids, reason)
    audit.append(db, db.now, "curation.failed", "curation", ids[0], {"records": len(ids), "reason": reason})
