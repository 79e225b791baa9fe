"""Carries out the handing over of a task, once it has passed the gate."""

import asyncio
from contextlib import aclosing

from loomtui.delegation.talking import caller_for, talk
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.cards import Card
from loomtui.domain.claims import Quote, Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.guests import DelegationState
from loomtui.domain.records import Entry, Voice
from loomtui.domain.text import folded, one_line, storable
from loomtui.memory.memory import Memory
from loomtui.models.prompts import prompt
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store import delegations
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

_PROGRESS_KEPT = 8000
_SAVE_SECONDS = 0.25
_CONTEXT_TOKENS = 4000
_CHECK = "Check its work, then mark the task as done."


class AgentActor:
    def __init__(self, settings: Settings, store: Store, secrets: Secrets, memory: Memory, runs: Runs) -> None:
        self._settings = settings
        self._store = store
        self._secrets = secrets
        self._memory = memory
        self._runs = runs

    async def act(self, action: Action, key: str) -> Receipt:
        card = await self._store.read(delegations.card_of, key)
        if card is None:
            raise LoomError("Its card was forgotten, so nothing was handed over.")
        await self._store.write(delegations.begin, card, action.target, str(action.payload.get("task")))
        work, stop = asyncio.create_task(self._work(action, card)), asyncio.create_task(self._stop_asked(card))
        state = DelegationState.FAILED
        try:
            await asyncio.wait([work, stop], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise LoomError(f"You stopped {action.target}. What it had already done is not undone.")
            receipt = await self._write_back(action, card, work.result())
            state = DelegationState.DONE
            return receipt
        finally:
            for task in (work, stop):
                task.cancel()
            await asyncio.gather(work, stop, return_exceptions=True)
            await self._store.write(delegations.set_state, card, state)

    async def verify(self, action: Action, key: str) -> Receipt:
        """loomtui cannot see what an agent did, so its work is never called verified."""
        card = await self._store.read(delegations.card_of, key)
        found = await self._store.read(delegations.find, card) if card else None
        if found is None or found.state is DelegationState.FAILED:
            return Receipt(Outcome.FAILED, "The agent did not finish this.")
        if found.state is not DelegationState.DONE:  # The process that ran it has died.
            await self._store.write(delegations.set_state, found.card, DelegationState.FAILED)
        return Receipt(Outcome.UNVERIFIED, "loomtui has only the agent's word for it.", _CHECK)

    async def _stop_asked(self, card: str) -> None:
        async with aclosing(self._store.changes()) as changes:
            async for _ in changes:
                found = await self._store.read(delegations.find, card)
                if found is None or found.state is DelegationState.STOPPING:
                    return

    async def _work(self, action: Action, card: str) -> str:
        """Returns what the agent said after its last step, which is its report."""
        name, task = action.target, str(action.payload.get("body", ""))
        caller = caller_for(self._settings, name)
        report: list[str] = []
        fresh = False
        async with self._runs.start("delegation", actor=caller.name, caller=caller) as run:
            context = await run.memory.context(task, _CONTEXT_TOKENS)
            brief = prompt("loomtui.delegation", "task", context=context.text, task=task)
            progress = _Progress(self._store, card)
            try:
                async with aclosing(talk(run, self._secrets, name, brief, progress.waits_for)) as updates:
                    async for update in updates:
                        if update.kind == "text":
                            report = [] if fresh else report
                            report.append(update.text)
                            fresh = False
                            progress.add(update.text)
                        elif update.kind == "step":
                            fresh = True
                            progress.add(f"\n· {one_line(update.text)}\n")
            finally:
                await progress.close()
        return "".join(report).strip()

    async def _write_back(self, action: Action, card: str, report: str) -> Receipt:
        name, memory, task = action.target, self._memory, str(action.payload.get("task"))
        if not folded(report):
            return Receipt(Outcome.UNVERIFIED, f"{name} finished without a report.", _CHECK)
        now, author = self._settings.clock.now(), f"agent:{name}"
        entry = Entry(text=report, kind="report", voice=Voice.INFERENCE, author=author, time=now, source_id=card)
        quote = storable(report[:600])
        statement = Statement(
            text=f"{name} reports on {task}: {one_line(report, 600)}",
            voice=Voice.INFERENCE,
            author=author,
            sources=tuple(Quote(id, quote) for id in (await memory.intake.add(author, [entry])).ids),
        )
        claim = await memory.claims.remember(statement)
        return Receipt(
            Outcome.UNVERIFIED, f"{name} finished; its report is {claim.id}.", _CHECK, claim.id, report[:4000]
        )


class _Progress:
    """The end of the agent's output, saved a few times a second so that every open app can show it."""

    def __init__(self, store: Store, card: str) -> None:
        self._store = store
        self._card = card
        self._text = ""
        self._grown = asyncio.Event()
        self._saver = asyncio.create_task(self._keep_saving())

    def add(self, text: str) -> None:
        self._text = (self._text + storable(text))[-_PROGRESS_KEPT:]
        self._grown.set()

    def waits_for(self, card: Card) -> None:
        self.add(f"\n· Waiting for your ruling on {card.id}: {card.title}\n")

    async def _keep_saving(self) -> None:
        while await self._grown.wait():
            self._grown.clear()
            await self._store.write(delegations.set_progress, self._card, self._text)
            await asyncio.sleep(_SAVE_SECONDS)

    async def close(self) -> None:
        self._saver.cancel()
        await self._store.write(delegations.set_progress, self._card, self._text)
