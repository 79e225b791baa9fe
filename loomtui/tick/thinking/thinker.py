"""Puts jobs to the background model, under the user's consent and the daily cap."""

from contextlib import suppress
from typing import Any

from loomtui.cards.cards import Cards
from loomtui.domain.cards import Card
from loomtui.domain.context import WorkingContext, fenced
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.progress import Progress, Report
from loomtui.memory.spending import CapReached, Spending
from loomtui.models.errors import MalformedOutput, Rejected
from loomtui.models.model import Model
from loomtui.models.prompts import prompt
from loomtui.models.tokens import count_tokens, cut_to_tokens
from loomtui.models.values import Message
from loomtui.run.run import Run
from loomtui.store import cards
from loomtui.store.db import Db
from loomtui.store.store import Store
from loomtui.tick.thinking.jobs import Job, Jobs, known_addresses

_JOBS_A_TICK = 8
_ANSWER_TOKENS = 1000
_SCHEMA_TOKENS = 500
_CONTEXT_TOKENS = 3000


class Thinker:
    def __init__(self, store: Store, spending: Spending, cards: Cards, run: Run, model: Model) -> None:
        self._store = store
        self._spending = spending
        self._cards = cards
        self._run = run.handed_to(model.name, remote=model.remote)
        self._model = model
        self._jobs = Jobs(self._run)

    async def think(self, report: Report, *, drafting: bool = True) -> bool:
        """Returns whether more is left. If the model cannot be reached, this raises and the work stays queued."""
        store = self._store
        for _ in range(_JOBS_A_TICK):
            if (job := await store.read(self._jobs.next, drafting=drafting)) is None:
                return False
            report(Progress(job.label))
            try:
                await self._do(job)
            except CapReached:
                return False
            except (MalformedOutput, Rejected):
                await store.write(cards.add_cause, job.key)  # Asking again at every tick would only cost money.
                raise
            await self._cards.refresh()
        return True

    async def draft(self, card: Card) -> None:
        await self._do(await self._store.read(self._jobs.draft, card))

    async def draft_as_asked(self, card: Card, how: str) -> None:
        job = await self._store.read(self._jobs.draft, card, how)
        messages, answer_tokens, context = await self._request(job)
        answer, _ = await self._spending.for_user(self._model).structured(messages, job.shape, max_tokens=answer_tokens)
        await self._store.write(job.keep, answer, context)

    async def _do(self, job: Job) -> None:
        messages, answer_tokens, context = await self._request(job)
        answer = await self._spending.ask(
            messages, job.shape, max_tokens=answer_tokens, local_only=job.local_only, for_new_mail=job.prompt == "reply"
        )
        with suppress(NotFound, Refused):  # Its subject was revoked or forgotten meanwhile.
            await self._store.write(_keep, job, answer, context)
            return
        await self._store.write(cards.add_cause, job.key)

    async def _request(self, job: Job) -> tuple[list[Message], int, WorkingContext]:
        """The messages, the room for the answer, and the context that the messages hold."""
        info = await self._model.info()
        rules = prompt(__package__ or "", job.prompt, name=self._run.settings.config.me.name or "the user")
        answer_tokens = min(_ANSWER_TOKENS, info.max_output, info.window // 4)
        room = info.window - answer_tokens - _SCHEMA_TOKENS - count_tokens(rules)
        material = cut_to_tokens(job.material, room // 2)
        # What a model writes is stored without a local-only mark, so it sees such material only for such a subject.
        budget = min(room - count_tokens(material), _CONTEXT_TOKENS)
        context = await self._run.memory.for_reader(remote=not job.local_only).context(job.query, budget)
        if job.prompt == "outreach":
            known = await self._store.read(known_addresses, context)
            material += "\nKnown addresses: " + fenced(", ".join(f"{to} {id}".strip() for to, id in known.items()))
        messages = [{"role": "system", "content": rules}, {"role": "user", "content": f"{context.text}\n\n{material}"}]
        return messages, answer_tokens, context


def _keep(db: Db, job: Job, answer: Any, context: WorkingContext) -> None:
    cards.add_cause(db, job.key)
    job.keep(db, answer, context)
