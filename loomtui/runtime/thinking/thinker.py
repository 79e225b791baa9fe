"""Puts jobs to the background model, under the user's consent and the daily cap."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from loomtui.domain.context import WorkingContext, fenced
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.progress import Progress, Report
from loomtui.domain.runs import Run
from loomtui.memory.spending import CapReached
from loomtui.models.errors import MalformedOutput, Rejected
from loomtui.models.model import Model
from loomtui.models.prompts import prompt
from loomtui.models.tokens import count_tokens, cut_to_tokens
from loomtui.runtime.cards.watchers.watcher import Scope
from loomtui.runtime.thinking.jobs import Job, Jobs, known_addresses
from loomtui.store import cards
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_JOBS_A_TICK = 8
_ANSWER_TOKENS = 1000
_SCHEMA_TOKENS = 500
_CONTEXT_TOKENS = 3000


class Thinker:
    def __init__(self, runtime: "Runtime", run: Run, model: Model) -> None:
        self._runtime = runtime
        self._model = model
        self._jobs = Jobs(Scope(runtime, run=run.id), model.name, remote=model.remote)

    async def think(self, report: Report) -> bool:
        """Returns whether more is left. If the model cannot be reached, this raises and the work stays queued."""
        store = self._runtime.store
        for _ in range(_JOBS_A_TICK):
            if (job := await store.read(self._jobs.next)) is None:
                return False
            report(Progress(job.label))
            try:
                await self._do(job)
            except CapReached:
                return False
            except (MalformedOutput, Rejected):
                await store.write(cards.add_cause, job.key)  # Asking again at every tick would only cost money.
                raise
            await self._runtime.cards.refresh()
        return True

    async def _do(self, job: Job) -> None:
        runtime, info = self._runtime, await self._model.info()
        rules = prompt(__package__ or "", job.prompt, name=runtime.settings.config.me.name or "the user")
        answer_tokens = min(_ANSWER_TOKENS, info.max_output, info.window // 4)
        room = info.window - answer_tokens - _SCHEMA_TOKENS - count_tokens(rules)
        material = cut_to_tokens(job.material, room // 2)
        # What a model writes is stored without a local-only mark, so it sees such material only for such a subject.
        budget = min(room - count_tokens(material), _CONTEXT_TOKENS)
        context = await runtime.context.build(job.query, budget, remote=not job.local_only)
        if job.prompt == "outreach":
            known = await runtime.store.read(known_addresses, context)
            material += "\nKnown addresses: " + fenced(", ".join(f"{to} {id}".strip() for to, id in known.items()))
        messages = [{"role": "system", "content": rules}, {"role": "user", "content": f"{context.text}\n\n{material}"}]
        spending = runtime.memory.spending
        answer = await spending.ask(messages, job.shape, max_tokens=answer_tokens, local_only=job.local_only)
        with suppress(NotFound, Refused):  # Its subject was revoked or forgotten meanwhile.
            await runtime.store.write(_keep, job, answer, context)
            return
        await runtime.store.write(cards.add_cause, job.key)


def _keep(db: Db, job: Job, answer: Any, context: WorkingContext) -> None:
    cards.add_cause(db, job.key)
    job.keep(db, answer, context)
