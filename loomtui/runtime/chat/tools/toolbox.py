"""The tools of one run. Every call goes through the gate, and every outcome is words that the model can act on."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from functools import cached_property

from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.conversations import ToolUse, cited_in
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.text import inert, one_line
from loomtui.runtime.chat.scope import Scope
from loomtui.runtime.chat.tools.actor import ToolActor
from loomtui.runtime.chat.tools.tool import Act, Caller, Offer, Tool
from loomtui.runtime.chat.trace import Call, as_json
from loomtui.runtime.gate import Decision
from loomtui.strategy.values import ToolCall

_MOST_CALLS = 120
_MOST_CARDS = 10


class Toolbox:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._runtime = scope, scope.runtime
        self._calls = 0
        self.cards: list[ToolUse] = []  # the calls that made one

    @cached_property
    def _actor(self) -> ToolActor:
        actor = self._runtime.actions.actors.of(Action("tool.read", ""))
        assert isinstance(actor, ToolActor)
        return actor

    async def matching(self, patterns: Sequence[str]) -> list[Tool]:
        tools = self._actor.own_tools()
        # A server is started only if its tools may be wanted.
        if self._runtime.settings.config.mcp and not {tool.name for tool in tools}.issuperset(patterns):
            more, problems = await self._actor.mcp_tools()
            tools = [*tools, *more]
            for problem in problems:
                self._scope.trace.warn(problem)
        return [tool for tool in tools if any(fnmatchcase(tool.name, pattern) for pattern in patterns)]

    async def use(self, call: ToolCall) -> ToolUse:
        return (await self.write(call))[0]

    async def write(self, call: ToolCall) -> tuple[ToolUse, str | None]:
        """`use`, and also the id of the record or claim that the call made."""
        began, reference = time.monotonic(), None
        self._scope.doing(f"Using {one_line(call.name, 64)}", None)
        try:
            use, reference = await self._attempt(call)
        except LoomError as error:
            use = ToolUse(call.name, call.arguments, str(error), "refused" if isinstance(error, Refused) else "failed")
        self._scope.given([*cited_in(use.result), *filter(None, [reference])])
        asked, outcome = inert(as_json(call.arguments), 4000), f"{use.status}: {inert(use.result, 4000)}"
        if self._calls <= _MOST_CALLS:
            self._scope.trace.calls.append(Call("tool", call.name[:64], asked, outcome, time.monotonic() - began))
        return use, reference

    async def _attempt(self, call: ToolCall) -> tuple[ToolUse, str | None]:
        scope = self._scope
        self._calls += 1
        if scope.run.dry:
            raise Refused("No tool is used in a preview.")
        if self._calls > _MOST_CALLS or len(self.cards) >= _MOST_CARDS:
            raise Refused(f"One run may make {_MOST_CALLS} tool calls and {_MOST_CARDS} cards.")
        parsed = (await self._actor.find(call.name)).parse(call.arguments)
        if isinstance(parsed, Offer):
            return await self._offer(call, parsed), None
        return await self._act(call, parsed)

    async def _offer(self, call: ToolCall, offer: Offer) -> ToolUse:
        run, proposal = self._scope.run, await offer.proposal(self._runtime)
        if proposal.action:  # Asking for a mail again makes a new card, whatever became of the last.
            proposal = replace(proposal, cause=f"{run.id} {proposal.action.digest}")
        card = await self._runtime.cards.propose(proposal, run=run, proposer=self._scope.proposer)
        if card is None or not card.open:
            raise Refused("The user has ruled on this before.")
        return self._waiting(call, card)

    async def _act(self, call: ToolCall, act: Act) -> tuple[ToolUse, str | None]:
        scope = self._scope
        kind, target = await asyncio.to_thread(act.reach, self._runtime)
        caller = Caller(scope.proposer, scope.remote, await scope.private())
        action = Action(kind, target, {"tool": call.name, "arguments": call.arguments, "caller": asdict(caller)})
        why = f"Asked for in a run of the {scope.proposer}: {call.name} {as_json(call.arguments)}"
        verdict = await self._runtime.gate.request(action, run=scope.run, proposer=scope.proposer, why=why)
        if verdict.decision is Decision.REFUSE:
            raise Refused(verdict.reason)
        if (card := verdict.card) is None:
            return _outcome(call, verdict.receipt, None)
        if card.status is CardStatus.WAITING:
            waiting = self._waiting(call, card)
            if not scope.attended:
                return waiting, None
            card = await self._ruling(waiting, card)
        if card.receipt:
            return _outcome(call, card.receipt, card.id)
        words = f"The user did not approve this; its card is {card.status}. Do not try again."
        return ToolUse(call.name, call.arguments, words, "refused", card.id), None

    def _waiting(self, call: ToolCall, card: Card) -> ToolUse:
        words = f"Not done yet: card [{card.id}] waits for the user's ruling. Tell the user so."
        self.cards.append(ToolUse(call.name, call.arguments, words, "card", card.id))
        return self.cards[-1]

    async def _ruling(self, waiting: ToolUse, card: Card) -> Card:
        self._scope.doing("Waiting for your ruling", waiting)
        try:
            return await self._runtime.cards.wait(card.id)
        except asyncio.CancelledError:
            await self._runtime.cards.withdraw(card.id, "the reply was stopped")
            raise


def _outcome(call: ToolCall, receipt: Receipt | None, card: str | None) -> tuple[ToolUse, str | None]:
    assert receipt is not None
    if receipt.outcome is Outcome.FAILED:
        return ToolUse(call.name, call.arguments, receipt.detail, "failed", card), None
    return ToolUse(call.name, call.arguments, receipt.result or receipt.detail, "done", card), receipt.reference
