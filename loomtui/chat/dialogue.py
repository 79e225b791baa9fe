"""Goes back and forth between a model and its tools. A reply and a strategy's sub-call both run on this."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any

from loomtui.chat.fit import Prompt, fit
from loomtui.chat.scope import Scope
from loomtui.chat.toolbox import Toolbox, schema_of
from loomtui.chat.trace import Call, transcript
from loomtui.chat.wording import Round, tokens_of
from loomtui.domain.conversations import ToolUse
from loomtui.domain.text import inert, storable
from loomtui.models import values
from loomtui.models.errors import Rejected, WindowExceeded
from loomtui.models.values import Delta, Reply, Usage
from loomtui.strategy.slots import INPUT_POSITION, Item, Slot
from loomtui.strategy.values import Message, Refuse, ToolCall

_CALLS_PER_ROUND = 8
_SECOND_TRY = 0.6  # of the prompt that the model refused as too long

Vet = Callable[[ToolCall], Awaitable[ToolCall | Refuse | None]]


@dataclass(slots=True)
class Dialogue:
    scope: Scope
    toolbox: Toolbox
    vet: Vet
    slots: Sequence[Slot]
    user: values.Message
    patterns: Sequence[str] = ()
    label: str = "reply"
    on_prompt: Callable[[Prompt], None] = lambda prompt: None
    on_delta: Callable[[Delta], None] = lambda delta: None
    on_use: Callable[[ToolUse], None] = lambda use: None
    rounds: list[Round] = field(default_factory=list)
    _room: int | None = None
    _tools_refused: bool = False

    async def prompt(self, *, tools: bool = True) -> Prompt:
        offered = tools and self.scope.info.tools and not self._tools_refused
        schemas = [schema_of(tool) for tool in await self.toolbox.matching(self.patterns)] if offered else []
        most = self.scope.run.settings.config.chat.prompt_tokens
        room = self.scope.room if self._room is None else self._room
        return await asyncio.to_thread(fit, self.slots, self.user, room, tools=schemas, rounds=self.rounds, most=most)

    async def finish(self, rounds: int, max_tokens: int | None = None) -> Reply:
        """After `rounds` rounds the model is offered no more tools, and so must answer."""
        while True:
            prompt, reply = await self._request(len(self.rounds) < rounds, max_tokens)
            if not (reply.tool_calls and prompt.tools):
                return reply
            # The strategy allows these, though there may not have been room to offer them all.
            offered = {tool.name for tool in await self.toolbox.matching(self.patterns)}
            calls, uses = reply.tool_calls[:_CALLS_PER_ROUND], []
            for call in calls:
                uses.append(await self._use(call, offered))
                self.on_use(uses[-1])
            self.rounds.append(Round(reply.text, tuple(uses), tuple(call.id for call in calls)))

    def send_back(self, reply: str, reason: str) -> None:
        """Adds a reply and what was wrong with it to the prompt, so that `finish` gives a better one."""
        again = f"That answer was not accepted: {reason}\nWrite the whole answer again."
        items = (Item(message=Message("assistant", reply)), Item(message=Message("user", again)))
        self.slots = [*self.slots, Slot("sent back", items, position=INPUT_POSITION + 1, priority=99, trim="start")]

    async def _request(self, tools: bool, max_tokens: int | None) -> tuple[Prompt, Reply]:
        while True:
            prompt = await self.prompt(tools=tools)
            try:
                return prompt, await self._stream(prompt, max_tokens)
            except WindowExceeded as error:
                if self._room is not None:
                    raise
                own = tokens_of([self.user])
                self._room = own + int((tokens_of(prompt.messages, prompt.tools) - own) * _SECOND_TRY)
                if error.window:  # The server has said how much it takes.
                    self.scope.info = replace(self.scope.info, window=error.window, max_output=error.window // 4)
                    self._room = min(self._room, max(self.scope.room, own))
                self.scope.trace.warn(
                    "The prompt was too long for the model, so it was cut down and sent again. "
                    "Set context_window under [model] to its true size."
                )
            except Rejected as error:
                if not prompt.tools or "tool" not in str(error).lower():
                    raise
                self._tools_refused = True
                self.scope.trace.warn("This model takes no tools. Set tools = false under [model] to skip the try.")

    async def _stream(self, prompt: Prompt, max_tokens: int | None) -> Reply:
        scope, began, reply = self.scope, time.monotonic(), None
        assert scope.speaker is not None
        self.on_prompt(prompt)
        scope.doing(f"Waiting for {scope.speaker.name}", None)
        limit = min(max_tokens or scope.reply_room, scope.reply_room)
        try:
            async with aclosing(scope.speaker.stream(prompt.messages, tools=prompt.tools, max_tokens=limit)) as parts:
                async for part in parts:
                    if isinstance(part, Delta):
                        self.on_delta(part)
                    else:
                        reply = part
        finally:
            request = "" if self.label == "reply" else inert(transcript(prompt.messages), 20_000)
            called = ", ".join(call.name for call in reply.tool_calls) if reply else ""
            result = "no answer" if reply is None else f"calls {called}" if called else inert(reply.text, 4000)
            usage = reply.usage if reply else Usage()
            scope.trace.calls.append(Call("model", self.label, request, result, time.monotonic() - began, usage))
        assert reply is not None
        return reply

    async def _use(self, asked: values.ToolCall, offered: set[str]) -> ToolUse:
        arguments = _arguments(asked.arguments)
        if arguments is None:
            return ToolUse(asked.name, {}, "The arguments must be one JSON object.", "failed")
        name = self.toolbox.offered_name(asked.name)
        if name not in offered:
            return ToolUse(
                asked.name, arguments, f"There is no such tool. Use: {', '.join(sorted(offered))}.", "failed"
            )
        call = ToolCall(name, arguments)
        verdict = await self.vet(call)
        if isinstance(verdict, Refuse):
            self.scope.trace.calls.append(Call("tool", call.name, asked.arguments, f"refused: {verdict.reason}", 0))
            return ToolUse(call.name, arguments, f"Refused by the strategy: {verdict.reason}", "refused")
        return await self.toolbox.use(verdict or call)


def _arguments(text: str) -> dict[str, Any] | None:
    try:
        # Written out and read again, since an escape can hide half a surrogate pair.
        arguments = json.loads(storable(json.dumps(json.loads(text), ensure_ascii=False, allow_nan=False)))
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None
