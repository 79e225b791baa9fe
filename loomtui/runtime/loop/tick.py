"""One tick. Its parts are independent: one that fails is reported, and the others still run."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from loomtui.domain.actions import Action, Effect
from loomtui.domain.authority import CLASSES
from loomtui.domain.cards import Card, CardStatus, Proposal
from loomtui.domain.errors import LoomError
from loomtui.domain.progress import Report
from loomtui.domain.runs import Run
from loomtui.runtime import locks
from loomtui.runtime.cards.filing import HOST
from loomtui.runtime.gate import Decision
from loomtui.runtime.loop import signals
from loomtui.runtime.thinking import drafts
from loomtui.store import cards, watching

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_RECORDS_CURATED = 64  # in one tick, so that a backlog never holds up the next
_VECTORS = 2000
_CONSENT = "consent"


@dataclass(slots=True)
class Ticked:
    run: str
    cards: list[Card] = field(default_factory=list)  # made in this run
    would_make: list[Proposal] = field(default_factory=list)  # in a dry run
    waiting: int = 0
    records: int = 0  # brought in by connectors
    claims: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by the part that had them
    backlog: bool = False  # it made headway, and there is more


class Tick:
    def __init__(self, runtime: "Runtime", run: Run, report: Report) -> None:
        self._runtime = runtime
        self._run = run
        self._report = report
        self._result = Ticked(run.id)

    async def perform(self, *, sync: bool) -> Ticked:
        """Cards that need no model come first, so that they never wait for one."""
        runtime, result = self._runtime, self._result
        before = (await runtime.store.read(watching.marks)).cards
        if self._run.dry:
            result.would_make = await runtime.cards.refresh(self._run)
        else:
            await self._each(self._actions, *([self._connectors] if sync else []), self._cards, self._strategy)
            # If another process holds this, it is doing the same work. Beside an ingest it would only slow both.
            with locks.attempt(locks.lock_file(runtime.settings.paths, "background")) as mine:
                if mine and not runtime.memory.intake.readings:
                    await self._each(self._consent, self._vectors, self._curation, self._thinking, self._digests)
                    await self._each(self._authority)
        waiting = await runtime.cards.list()
        result.cards, result.waiting = [card for card in waiting if int(card.id[1:]) > before], len(waiting)
        return result

    async def _each(self, *parts: Callable[[], Awaitable[None]]) -> None:
        for part in parts:
            try:
                await part()
            except LoomError as error:
                self._result.problems[part.__name__.lstrip("_")] = str(error)
            except Exception as error:  # Its message may hold private text.
                self._result.problems[part.__name__.lstrip("_")] = f"It failed on a bug ({type(error).__name__})."

    async def _actions(self) -> None:
        if started := await self._runtime.actions.resume():
            await asyncio.wait(started, timeout=60)

    async def _connectors(self) -> None:
        for synced in await self._runtime.connectors.sync(due_only=True, report=self._report):
            self._result.records += synced.added + synced.updated
            if synced.error:
                self._result.problems[f"connector {synced.name}"] = synced.error

    async def _cards(self) -> None:
        try:
            self._result.claims += await self._runtime.memory.curation.from_structure()
        finally:
            await self._runtime.cards.refresh(self._run)

    async def _strategy(self) -> None:
        runtime, run = self._runtime, self._run
        if not await runtime.store.read(signals.pending):
            return
        from loomtui.runtime.chat import hooks

        arrived, news = await runtime.store.write(signals.take)
        if arrived:
            await hooks.on_ingest(runtime, run, arrived)
        for proposal in await hooks.judge(runtime, run, news) if news else ():
            try:
                await runtime.cards.propose(proposal, run=run, proposer="strategy")
            except LoomError as error:
                self._result.problems["strategy"] = str(error)

    async def _consent(self) -> None:
        runtime = self._runtime
        model = await runtime.memory.spending.unasked()
        for card in await runtime.store.read(cards.of_proposer, HOST):
            if card.type == _CONSENT and not (model and card.action and card.action.target == model.name):
                await runtime.cards.withdraw(card.id, "it was answered, or the model changed")
        if model is None:
            return
        hypotheses = await runtime.store.read(watching.hypotheses)
        if hypotheses or await runtime.memory.curation.consent_needed():
            proposal = Proposal(
                type=_CONSENT,
                cause=f"consent {model.name} {model.place}",
                title=f"Let {model.name} work in the background?",
                why="It is a remote model. It would be sent your mail, notes and chat, to find claims and to write "
                "summaries, plans and drafts, under the daily cap. Local-only sources are never sent. "
                "If you skip this, nothing goes to it in the background.",
                action=Action("setting.consent", model.name),
                priority=1,
            )
            await runtime.cards.propose(proposal, run=self._run, proposer=HOST)

    async def _curation(self) -> None:
        curated = await self._runtime.memory.curation.run(self._report, _RECORDS_CURATED)
        self._result.claims += curated.claims
        self._result.backlog |= bool(curated.read and curated.waiting and not curated.problems and not curated.paused)
        if curated.problems:
            self._result.problems["curation"] = curated.problems[0]
        if curated.claims:
            await self._runtime.cards.refresh(self._run)

    async def _thinking(self) -> None:
        if model := await self._runtime.memory.spending.model():
            from loomtui.runtime.thinking.thinker import Thinker

            self._result.backlog |= await Thinker(self._runtime, self._run, model).think(self._report)
        elif await self._runtime.store.read(drafts.to_restyle):
            await self._runtime.store.write(drafts.restyle)

    async def _vectors(self) -> None:
        self._result.backlog |= await self._runtime.memory.vectors.fill(self._report, _VECTORS) >= _VECTORS

    async def _digests(self) -> None:
        digested = await self._runtime.memory.digests.run(self._report)
        if digested.problems:
            self._result.problems["summaries"] = digested.problems[0]

    async def _authority(self) -> None:
        """Approve what the user has set to auto. A first contact, a bare frame and a doubt still wait."""
        runtime = self._runtime
        for card in await runtime.cards.list():
            action = card.action
            if action is None or CLASSES[action.kind].effect is not Effect.OUTBOUND or card.type == "outreach":
                continue
            ready = card.draft is None or card.drafter not in (None, "user", drafts.STYLE)
            if not ready or card.stale or card.choices or card.status is not CardStatus.WAITING:
                continue
            if (await runtime.gate.check(action)).decision is Decision.AUTO and not await runtime.cards.rulings(
                card.id
            ):
                await runtime.cards.approve(card.id, seen=card.digest, channel="authority")
