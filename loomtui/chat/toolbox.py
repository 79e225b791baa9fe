"""The operations as a chat model's tools. Every outcome is words that the model can act on."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from loomtui.chat.scope import Scope
from loomtui.chat.trace import Call, as_json
from loomtui.domain.actions import Outcome
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.conversations import ToolUse, cited_in
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.text import inert, one_line
from loomtui.models.values import Tool
from loomtui.operations.catalog import AnyOperation
from loomtui.operations.operation import Waiting
from loomtui.strategy.values import ToolCall

_MOST_CALLS = 120
_MOST_CARDS = 10
_TOLD = ("type", "items", "enum", "description")  # Defaults and limits cost tokens, and are checked here anyway.


def schema_of(tool: AnyOperation) -> Tool:
    parameters = tool.schema
    if "__" not in tool.name:  # The schema of an MCP server's tool goes as it came.
        fields: dict[str, Any] = parameters["properties"]
        short = {name: {key: rule[key] for key in _TOLD if key in rule} for name, rule in fields.items()}
        parameters = parameters | {"properties": short}
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }


class Toolbox:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._operations = scope, scope.stage.operations
        self._calls = 0
        self.source = ""  # of the strategy
        self.cards: list[ToolUse] = []  # the calls that put one before the user

    async def matching(self, patterns: Sequence[str]) -> list[AnyOperation]:
        tools = [self._as_the_strategy_knows(tool) for tool in self._operations.own()]
        # A server is started only if its tools may be wanted.
        if self._scope.run.settings.config.mcp and not {tool.name for tool in tools}.issuperset(patterns):
            more, problems = await self._operations.mcp.listed()
            tools = sorted([*tools, *more], key=lambda tool: tool.rank)
            for problem in problems:
                self._scope.trace.warn(problem)
        return [tool for tool in tools if any(fnmatchcase(tool.name, pattern) for pattern in patterns)]

    def offered_name(self, name: str) -> str:
        """A tool that has two names may be called by either. This is the one that the strategy's guard expects."""
        for tool in self._operations.own():
            if name in (tool.name, tool.former_name):
                return self._as_the_strategy_knows(tool).name
        return name

    def _as_the_strategy_knows(self, tool: AnyOperation) -> AnyOperation:
        if tool.former_name and re.search(rf"""["']{tool.former_name}["']""", self.source):
            return replace(tool, name=tool.former_name)
        return tool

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
        self._scope.run.memory.note([*cited_in(use.result), *filter(None, [reference])])
        asked, outcome = inert(as_json(call.arguments), 4000), f"{use.status}: {inert(use.result, 4000)}"
        if self._calls <= _MOST_CALLS:
            self._scope.trace.calls.append(Call("tool", call.name[:64], asked, outcome, time.monotonic() - began))
        return use, reference

    async def _attempt(self, call: ToolCall) -> tuple[ToolUse, str | None]:
        run = self._scope.run
        self._calls += 1
        if run.dry:
            raise Refused("No tool is used in a preview.")
        tool = await self._operations.find(call.name)
        if self._calls > _MOST_CALLS or len(self.cards) >= _MOST_CARDS:
            raise Refused(f"One run may make {_MOST_CALLS} tool calls and {_MOST_CARDS} cards.")
        raised_before = len(run.desk.raised)
        try:
            result = await tool.call(run, call.arguments)
        except Waiting as waiting:
            return await self._after_ruling(call, waiting.card)
        use = ToolUse(call.name, call.arguments, tool.words(result, run.settings.clock.now()))
        for card in run.desk.raised[raised_before:][-1:]:
            use = replace(use, card=card.id, status="card" if card.open else "done" if card.receipt else "refused")
            self.cards.append(use)
        return use, getattr(result, "id", None)

    async def _after_ruling(self, call: ToolCall, card: Card) -> tuple[ToolUse, str | None]:
        """For a call that is carried out only through its card. If the user is there, the reply waits for them."""
        if card.status is CardStatus.WAITING:
            words = f"Not done yet: card [{card.id}] waits for the user's ruling. Tell the user so."
            self.cards.append(ToolUse(call.name, call.arguments, words, "card", card.id))
            if not self._scope.run.caller.attended:
                return self.cards[-1], None
            card = await self._ruling(self.cards[-1], card)
        if card.receipt is None:
            words = f"The user did not approve this; its card is {card.status}. Do not try again."
            return ToolUse(call.name, call.arguments, words, "refused", card.id), None
        if card.receipt.outcome is Outcome.FAILED:
            return ToolUse(call.name, call.arguments, card.receipt.detail, "failed", card.id), None
        words = card.receipt.result or card.receipt.detail
        return ToolUse(call.name, call.arguments, words, "done", card.id), card.receipt.reference

    async def _ruling(self, waiting: ToolUse, card: Card) -> Card:
        desk = self._scope.run.desk
        self._scope.doing("Waiting for your ruling", waiting)
        try:
            return await desk.wait(card.id)
        except asyncio.CancelledError:
            await desk.withdraw(card.id, "the reply was stopped")
            raise
