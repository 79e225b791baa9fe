"""Act, verify, write back. The intent is on disk before anything is tried, and no try is repeated blindly."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import msgspec

from loomtui.actions.catalog import kind_of
from loomtui.actions.gate import Gate
from loomtui.actions.kind import ActionKind, Means
from loomtui.actions.write_back import ask_again, write_back
from loomtui.domain.actions import Action, Effect, Outcome, Receipt
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.runs import RunEntry
from loomtui.settings import locks
from loomtui.settings.bug_log import note_bug
from loomtui.store import intents
from loomtui.store.db import to_json
from loomtui.store.intents import Intent

_APPROVAL_LASTS = timedelta(days=1)  # After that, what was approved and never sent may no longer be wanted.
_CLOSING_SECONDS = 10  # how long quitting waits for an action that has begun
_TRY_AGAIN = "Put the cause right, then approve it again."
_LOOK_FIRST = "Check at the other end whether it arrived before you do it again."


class Executor:
    def __init__(self, means: Means, gate: Gate) -> None:
        self._means = means
        self._gate = gate
        self._store = means.store
        self._settings = means.settings
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._closing = asyncio.Event()

    async def perform(self, action: Action, run: RunEntry) -> Receipt:
        """For what the gate lets through at once."""
        if kind_of(action).effect is Effect.READ:
            return await self._try(action, secrets.token_hex(16))
        now = self._settings.clock.now()
        return await self.receipt_of(await self._store.write(intents.add, action, now, run=run.id))

    async def receipt_of(self, number: int) -> Receipt:
        """Carries out an intent that has no undo window."""
        await asyncio.shield(self.start(number))
        while (intent := await self._store.read(intents.find, number)) and not intent.receipt:
            await asyncio.sleep(0.1)  # Another process got to it first.
            await asyncio.shield(self.start(number))
        return (intent and intent.receipt) or Receipt(Outcome.UNVERIFIED, "It was forgotten before it was checked.")

    def start(self, number: int) -> asyncio.Task[None]:
        """Carry out an intent in the background, once its undo window has passed."""
        if number not in self._tasks:
            task = self._tasks[number] = asyncio.create_task(self._carry_out(number))
            task.add_done_callback(lambda _: self._ended(number))
        return self._tasks[number]

    async def resume(self) -> list[asyncio.Task[None]]:
        """Pick up what is queued, and what a process that died left half done."""
        return [self.start(intent.number) for intent in await self._store.read(intents.unfinished)]

    async def take_back(self, intent: Intent) -> bool:
        """Reverts a finished action, or says why that cannot be done. False if it has not begun."""
        kind = kind_of(intent.action)
        if kind.effect is Effect.OUTBOUND:
            if intent.state == intents.QUEUED:
                return False
            if intent.receipt and intent.receipt.outcome is Outcome.VERIFIED:
                raise Refused("Too late: its undo window has passed, and it has gone out.")
            raise Refused(f"Too late: it was tried, and it is not known whether it went out. {_LOOK_FIRST}")
        await asyncio.shield(self.start(intent.number))  # It has no window, so it may be under way.
        done = await self._store.read(intents.find, intent.number)
        if done is None or (receipt := done.receipt) is None:
            raise Refused("Too late: it is being done right now.")
        await kind.revert(self._means, done.snapshot and msgspec.json.decode(done.snapshot), receipt)
        return True

    async def close(self) -> None:
        """What still waits out its undo window stays queued for the next process."""
        self._closing.set()
        if tasks := list(self._tasks.values()):
            for task in (await asyncio.wait(tasks, timeout=_CLOSING_SECONDS))[1]:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _ended(self, number: int) -> None:
        with suppress(asyncio.CancelledError):
            self._tasks.pop(number).exception()  # Only the store can have failed, and the intent is still in it.

    async def _carry_out(self, number: int) -> None:
        clock = self._settings.clock
        if (intent := await self._store.read(intents.find, number)) is None:
            return
        if not clock.stopped and (wait := intent.not_before.timestamp() - clock.now().timestamp()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), wait)
                return
        path = locks.lock_file(self._settings.paths, f"action-{number}")
        with locks.attempt(path) as mine:
            if not mine:
                return
            intent = await self._store.read(intents.find, number)
            if intent and self._too_old(intent):
                await self._store.write(ask_again, intent)
            elif intent and intent.state in (intents.QUEUED, intents.ACTING):
                snapshot = await self._snapshot(intent.action)
                if await self._store.write(intents.begin, number, snapshot):
                    cut_off = intent.state == intents.ACTING
                    receipt = await self._try(intent.action, intent.key, tried=intent.tried, cut_off=cut_off)
                    await self._store.write(write_back, intent, receipt, self._settings.config.loop)
            path.unlink(missing_ok=True)  # Safe: whoever locks it next finds the intent finished.

    def _too_old(self, intent: Intent) -> bool:
        waited = self._settings.clock.now() - intent.not_before
        outbound = kind_of(intent.action).effect is Effect.OUTBOUND
        return outbound and intent.state == intents.QUEUED and waited > _APPROVAL_LASTS

    async def _snapshot(self, action: Action) -> str | None:
        with suppress(Exception):  # Acting meets the same fault, and puts it in the receipt.
            if (snapshot := await kind_of(action).snapshot(self._means)) is not None:
                return to_json(snapshot)
        return None

    async def _try(self, action: Action, key: str, *, tried: bool = False, cut_off: bool = False) -> Receipt:
        """`tried`: this key was used before. `cut_off`: by a process that died, so nobody knows how that ended."""
        try:
            receipt = await self._act_once(kind_of(action), key, tried=tried, cut_off=cut_off)
        except LoomError as error:
            receipt = Receipt(Outcome.FAILED, str(error))
        except Exception as error:
            note_bug(self._settings, "action", error)
            detail = f"It broke off with an unexpected {type(error).__name__}, and may have been done in part."
            receipt = Receipt(Outcome.FAILED, detail, _LOOK_FIRST)
        recovery = receipt.recovery or (_TRY_AGAIN if receipt.outcome is Outcome.FAILED else None)
        return replace(receipt, recovery=recovery, time=self._settings.clock.now())

    async def _act_once(self, kind: ActionKind, key: str, *, tried: bool, cut_off: bool) -> Receipt:
        if tried:
            found = await self._verify(kind, key)
            if found.outcome is Outcome.VERIFIED:
                return found
            if found.outcome is Outcome.UNVERIFIED and cut_off:
                detail = f"An earlier try was cut off and may have got through, so it was not repeated. {found.detail}"
                return Receipt(Outcome.UNVERIFIED, detail, _LOOK_FIRST)
        # Authority may have been lowered during the undo window.
        if refusal := await self._store.read(self._gate.refusal, kind.action):
            raise Refused(refusal)
        answer = await kind.act(self._means, key)
        if answer.outcome is not Outcome.UNVERIFIED:
            return answer
        found = await self._verify(kind, key)
        # The other side took it, so not finding it yet proves no failure, and must not invite a second try.
        outcome = Outcome.VERIFIED if found.outcome is Outcome.VERIFIED else Outcome.UNVERIFIED
        detail = answer.detail if found.detail == answer.detail else f"{answer.detail} {found.detail}".strip()
        recovery = found.recovery if outcome is Outcome.VERIFIED else answer.recovery or _LOOK_FIRST
        return Receipt(outcome, detail, recovery, answer.reference or found.reference, answer.result or found.result)

    async def _verify(self, kind: ActionKind, key: str) -> Receipt:
        try:
            return await kind.verify(self._means, key)
        except LoomError as error:
            return Receipt(Outcome.UNVERIFIED, f"The result could not be read back. {error}")
