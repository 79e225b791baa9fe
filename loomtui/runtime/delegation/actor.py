"""Carries out `agent.*` actions once they have passed the gate."""

import asyncio
from contextlib import aclosing
from typing import TYPE_CHECKING

from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.cards import Card
from loomtui.domain.claims import Quote, Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.guests import DelegationState
from loomtui.domain.records import Entry, Voice
from loomtui.domain.text import folded, one_line, storable
from loomtui.models.prompts import prompt
from loomtui.runtime.delegation.talking import agent_config, talk
from loomtui.store import delegations

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_PROGRESS_KEPT = 8000
_SAVE_SECONDS = 0.25
_CONTEXT_TOKENS = 4000
_CHECK = "Check its work, then mark the task as done."


class AgentActor:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._store = runtime.store

    async def act(self, action: Action, key: str) -> Receipt:
        if action.kind == "agent.permission":
            return Receipt(Outcome.VERIFIED, f"{action.target} may go ahead, once.")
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
        runtime, name, task = self._runtime, action.target, str(action.payload.get("body", ""))
        context = await runtime.context.build(task, _CONTEXT_TOKENS, remote=agent_config(runtime.settings, name).remote)
        brief = prompt("loomtui.runtime.delegation", "task", context=context.text, task=task)
        progress = _Progress(runtime, card)
        report: list[str] = []
        fresh = False
        try:
            async with (
                runtime.runs.start("delegation", actor=f"agent:{name}") as run,
                aclosing(talk(runtime, name, brief, run, progress.waits_for)) as updates,
            ):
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
        name, memory, task = action.target, self._runtime.memory, str(action.payload.get("task"))
        if not folded(report):
            return Receipt(Outcome.UNVERIFIED, f"{name} finished without a report.", _CHECK)
        now, author = self._runtime.settings.clock.now(), f"agent:{name}"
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

    def __init__(self, runtime: "Runtime", card: str) -> None:
        self._store = runtime.store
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
