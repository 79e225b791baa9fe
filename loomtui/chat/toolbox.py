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
from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.guests import Scope as Permission
from loomtui.domain.text import inert, one_line
from loomtui.models.values import Tool
from loomtui.operations.catalog import AnyOperation
from loomtui.operations.operation import Operation, Waiting, did_you_mean
from loomtui.run.run import Run
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.session import Session
from loomtui.strategy.values import ToolCall

_MOST_CALLS = 120
_MOST_CARDS = 10
_OWN_RANK = -1  # A strategy's own tools are the last to be left out.
_TOLD = ("type", "items", "enum", "description")  # Defaults and limits cost tokens, and are checked here anyway.


def schema_of(tool: AnyOperation) -> Tool:
    parameters = tool.schema
    if "__" not in tool.name and tool.rank != _OWN_RANK:  # An MCP server's schema, or a strategy's, goes as it came.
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
        self._source = ""  # of the strategy
        self._own: dict[str, AnyOperation] = {}  # the tools that the strategy defines
        self.cards: list[ToolUse] = []  # the calls that put one before the user

    def equip(self, session: Session) -> None:
        """Adds the tools that a strategy defines, in place of any other strategy's."""
        version, self._own = session.version, {}
        self._source = version.all_source
        for name, method in version.description.tools.items():
            if name in self._operations.names():
                raise StrategyError(version.file, method.line, f"there is a built-in tool {name}; choose another name")
            self._own[name] = self._defined_by(session, name)

    def _defined_by(self, session: Session, name: str) -> AnyOperation:
        """It needs no word from the gate: it runs in the sandbox, and all that it does through `ctx` gets one."""

        async def call(run: Run, arguments: dict[str, Any]) -> str:
            try:
                return await session.call_marked(name, arguments) or "Done."
            except StrategyError as error:
                self._scope.trace.mistake(f"{error}. The tool {name} failed.")
                raise

        method = session.version.description.tools[name]
        return Operation(
            name=name,
            scope=Permission.PROPOSE,
            description=method.help,
            schema=method.schema,
            parse=dict,
            run=call,
            words=lambda text, now: str(text),
            rank=_OWN_RANK,
        )

    async def check_names(self, patterns: Sequence[str]) -> None:
        """Warns of each name or pattern that stands for no tool."""
        trace, offered = self._scope.trace, [tool.name for tool in await self.matching(patterns)]
        known = sorted(self._operations.names() | self._own.keys())
        for pattern in patterns:
            if any(fnmatchcase(name, pattern) for name in offered):
                continue
            if "__" in pattern or any(fnmatchcase(name, pattern) for name in known):
                trace.warn(f"{trace.strategy} asks for the tool {pattern!r}, which your settings do not offer.")
            else:
                trace.mistake(f"{trace.file}: there is no tool {pattern!r}.{did_you_mean(pattern, known)}")

    async def read(self, name: str, arguments: dict[str, Any]) -> Any:
        """The result itself, and not its words, of an operation that only reads."""
        run = self._scope.run
        if "__" not in name and name not in self._operations.names():
            readers = [tool.name for tool in self._operations.own() if tool.read_only]
            raise BadInput(f"There is no operation {one_line(name, 64)!r}.{did_you_mean(name, readers)}")
        tool = await self._operations.find(name)
        if not tool.read_only:
            raise Refused(f"{name} does more than read. Use ctx.tools.call for it.")
        for problem in tool.unknown(arguments):
            raise BadInput(problem)
        if tool.only_reads_memory:  # A strategy is the user's own code, so this is not put to the gate.
            return await tool.run(run, tool.parse(arguments))
        self._count_call()
        if run.dry:
            raise Refused("No tool is used in a preview.")
        return await tool.call(run, arguments)

    def _count_call(self) -> None:
        self._calls += 1
        if self._calls > _MOST_CALLS or len(self.cards) >= _MOST_CARDS:
            raise Refused(f"One run may make {_MOST_CALLS} tool calls and {_MOST_CARDS} cards.")

    async def matching(self, patterns: Sequence[str]) -> list[AnyOperation]:
        tools = [*self._own.values(), *map(self._as_the_strategy_knows, self._operations.own())]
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
        if tool.former_name and re.search(rf"""["']{tool.former_name}["']""", self._source):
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
        self._count_call()
        if self._scope.preview:
            raise Refused("No tool is used in a preview.")
        tool = self._own.get(call.name) or await self._operations.find(call.name)
        if run.dry and call.name not in self._own:
            if not tool.only_reads_memory:
                raise Refused("In a comparison, a tool can only read memory.")
            tool = replace(tool, reach=None)  # Asking the gate would write to the audit log.
        raised_before = len(run.desk.raised)
        try:
            result = await tool.call(run, call.arguments)
        except Waiting as waiting:
            return await self._after_ruling(call, waiting.card)
        ignored = tool.unknown(call.arguments) if "__" not in tool.name else []  # A server checks its own.
        words = [tool.words(result, run.settings.clock.now()), *(f"Warning: {line}" for line in ignored)]
        use = ToolUse(call.name, call.arguments, "\n".join(words))
        # What a strategy's own tool raises, it raises by a call of its own, which is listed already.
        for card in run.desk.raised[raised_before:][-1:] if call.name not in self._own else ():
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
