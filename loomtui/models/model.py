"""One language model."""

import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypedDict, TypeVar, Unpack, overload

from loomtui.models.draft import Draft
from loomtui.models.endpoint import Endpoint
from loomtui.models.errors import MalformedOutput, ModelError, NoTools, Rejected, WindowExceeded
from loomtui.models.limits import Limits
from loomtui.models.prompts import prompt
from loomtui.models.shapes import Misfit, Shape, with_typed_enums
from loomtui.models.thoughts import Thoughts
from loomtui.models.tokens import count_tokens
from loomtui.models.values import Delta, Message, ModelInfo, Reply, Tool, Usage

T = TypeVar("T")

_TRIES = 3
_PER_IMAGE = 1600  # tokens
_ABOUT_EFFORT = re.compile(r"effort|support thinking|thinking.?level", re.IGNORECASE)


class Meter(Protocol):
    """Counts what each request costs, and may refuse one by raising."""

    async def set_aside(self, most: Usage) -> None: ...

    async def book(self, correction: Usage) -> None: ...


class Options(TypedDict, total=False):
    """What a caller may choose for one call. None leaves the choice to the config, and then to the provider."""

    max_tokens: int | None  # for the answer; room for thinking is added
    temperature: float | None
    reasoning_effort: str | None
    meter: Meter | None
    explained: bool  # the messages describe the schema, so a server that takes one need not be sent it twice


@dataclass(frozen=True, slots=True)
class _Call:
    messages: list[Message]
    options: Options
    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None

    def prompt_tokens(self) -> int:
        """An estimate that errs high. An image counts as a picture, and not as the text that encodes it."""
        tokens = count_tokens(json.dumps(self.tools, ensure_ascii=False)) if self.tools else 0
        for message in self.messages:
            content = message.get("content") or ""
            for part in [{"text": content}] if isinstance(content, str) else content:
                tokens += count_tokens(part["text"]) if "text" in part else _PER_IMAGE
            for field in ("tool_calls", "reasoning_content", "thinking_blocks"):
                tokens += count_tokens(str(message.get(field, "")))
        return tokens


class Model:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.config.name
        self._endpoint = endpoint
        self._thoughts = Thoughts(self.name, ollama=endpoint.ollama)
        self._known_limits: Limits | None = None
        self._takes_schemas = True
        self._refused_efforts: set[str] = set()

    @property
    def remote(self) -> bool:
        return self._endpoint.remote

    @property
    def place(self) -> str:
        return self._endpoint.place

    async def info(self) -> ModelInfo:
        """The config's word first, then the server's, then litellm's. An unknown model is taken to call tools."""
        config, limits = self._endpoint.config, await self._limits()
        return ModelInfo(
            window=limits.window,
            max_output=min(limits.facts.max_output or 4096, limits.window // 4),
            tools=limits.facts.tools is not False if config.tools is None else config.tools,
            vision=bool(limits.facts.vision if config.vision is None else config.vision),
            provider_max=limits.provider_max,
        )

    async def priced(self, input: int, output: int) -> Usage:
        """What so many tokens cost at the provider's list price."""
        facts = await self._endpoint.facts()
        cost = input * (facts.input_price or 0) + output * (facts.output_price or 0)
        return Usage(input, output, cost if self.remote else 0.0)

    async def background_effort(self) -> str | None:
        """The config's reasoning effort, or else the least that this model takes."""
        return self._endpoint.config.reasoning_effort or (await self._endpoint.facts()).least_effort

    def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), **options: Unpack[Options]
    ) -> AsyncGenerator[Delta | Reply]:
        """The reply in pieces, and last the whole of it. Cancelling or closing stops the request."""
        return self._stream(_Call(self._thoughts.restored(messages), options, with_typed_enums(list(tools))))

    async def complete(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), **options: Unpack[Options]
    ) -> Reply:
        return await _last(self.stream(messages, tools=tools, **options))

    @overload
    async def structured(
        self, messages: Sequence[Message], schema: type[T], **options: Unpack[Options]
    ) -> tuple[T, Usage]: ...

    @overload
    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], **options: Unpack[Options]
    ) -> tuple[Any, Usage]: ...

    async def structured(
        self, messages: Sequence[Message], schema: type[T] | dict[str, Any], **options: Unpack[Options]
    ) -> tuple[Any, Usage]:
        """An answer that fits a dataclass or a JSON Schema.

        One that does not fit is sent back with its fault, and one that was cut off gets twice the room.
        """
        shape = Shape(schema)
        bare = self._thoughts.restored(messages)
        asked = _with_instruction(bare, shape.instruction)
        retry: list[Message] = []
        usage = Usage()
        for _ in range(_TRIES):
            call = _Call(asked + retry, options, schema=shape.schema)
            reply = await self._complete_as(call, bare if options.get("explained") and not retry else call.messages)
            usage += reply.usage
            try:
                return shape.read(reply.text), usage
            except Misfit as misfit:
                problem = "it was cut off, so write less" if reply.truncated else str(misfit)
            if _only_thought(reply):  # `_stream` has already given it all the room there is.
                raise WindowExceeded(
                    f"{self.name} used all its room on thinking. Raise its context_window, or lower reasoning_effort."
                )
            if reply.truncated and (answer_tokens := options.get("max_tokens")):
                options["max_tokens"] = answer_tokens * 2
            retry = [
                {"role": "assistant", "content": reply.text[:600] or "(nothing)"},
                {"role": "user", "content": prompt("loomtui.models", "json_again", problem=problem)},
            ]
        if reply.truncated:
            problem = "it was cut off at a limit on the length of its reply, perhaps the server's own"
        raise MalformedOutput(f"{self.name} gave no usable answer in {_TRIES} tries: {problem}.", usage)

    async def _complete_as(self, call: _Call, beside_schema: list[Message]) -> Reply:
        if self._takes_schemas:
            try:
                return await _last(self._stream(replace(call, messages=beside_schema)))
            except WindowExceeded:
                raise
            except Rejected:
                pass  # Some servers take no schema. The instruction holds it too.
        reply = await _last(self._stream(replace(call, schema=None)))
        self._takes_schemas = False
        return reply

    async def _stream(self, call: _Call) -> AsyncGenerator[Delta | Reply]:
        """Asks again only where the first answer shows how to ask better, and no text has been passed on yet."""
        limits, prompt_tokens = await self._limits(), call.prompt_tokens()
        wasted = Usage()
        while True:
            request = self._request(call, limits, prompt_tokens)
            reply = None
            try:
                async with aclosing(self._send(request, prompt_tokens, call.options.get("meter"))) as parts:
                    async for part in parts:
                        if isinstance(part, Reply):
                            reply = part
                        else:
                            yield part
            except Rejected as error:
                if not self._learn_from(error, request, limits, prompt_tokens):
                    raise
                if self._request(call, limits, prompt_tokens) == request:
                    raise
                continue
            assert reply is not None
            if _only_thought(reply) or (reply.truncated and reply.reasoning):
                limits.allow_more_thinking()
            if not _only_thought(reply) or self._request(call, limits, prompt_tokens) == request:
                yield replace(reply, usage=reply.usage + wasted)
                return
            wasted += reply.usage

    def _learn_from(self, error: Rejected, request: dict[str, Any], limits: Limits, prompt_tokens: int) -> bool:
        """Note what a refusal says of the server. Returns whether the same messages could now get through."""
        if isinstance(error, WindowExceeded):
            if error.window:
                limits.shrink_to(error.window)
            return bool(error.window) and prompt_tokens + limits.window // 4 <= limits.window
        if "reasoning_effort" in request and not isinstance(error, NoTools) and _ABOUT_EFFORT.search(str(error)):
            self._refused_efforts.add(request["reasoning_effort"])
            return True
        return False

    def _request(self, call: _Call, limits: Limits, prompt_tokens: int) -> dict[str, Any]:
        """litellm's parameters for a call."""
        config, options = self._endpoint.config, call.options
        answer_tokens, temperature = options.get("max_tokens"), options.get("temperature")
        effort = options.get("reasoning_effort") or config.reasoning_effort
        request: dict[str, Any] = {
            "messages": call.messages,
            "tools": call.tools or None,
            "max_tokens": limits.for_request(prompt_tokens, answer_tokens) if answer_tokens else None,
            "temperature": config.temperature if temperature is None else temperature,
        }
        if effort and effort not in self._refused_efforts and limits.facts.thinks is not False:
            request["reasoning_effort"] = effort
        if call.schema is not None:
            described = {"name": "answer", "schema": call.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": described}
        if self._endpoint.ollama:  # Without both, Ollama cuts the prompt short and does not say so.
            request |= {"model": f"ollama_chat/{self.name.partition('/')[2]}", "num_ctx": limits.window}
        return request

    async def _send(
        self, request: dict[str, Any], prompt_tokens: int, meter: Meter | None
    ) -> AsyncGenerator[Delta | Reply]:
        """One request."""
        most = await self.priced(prompt_tokens, request["max_tokens"] or 0)
        if meter:
            await meter.set_aside(most)
        draft = Draft()
        try:
            async with aclosing(self._endpoint.request("chat", request)) as chunks:
                async for chunk in chunks:
                    if delta := draft.add(chunk):
                        yield delta
        except ModelError:
            if meter:  # A provider charges for an answer that it began, even if that broke off.
                written = "".join([*draft.reasoning, *draft.text])
                charged = await self.priced(prompt_tokens, count_tokens(written)) if written else Usage()
                await meter.book(charged - most)
            raise
        text, reasoning, calls = "".join(draft.text), "".join(draft.reasoning), draft.calls()
        usage = await self.priced(*(draft.usage or (prompt_tokens, count_tokens(reasoning + text))))
        if draft.cost is not None:
            usage = replace(usage, cost=draft.cost)
        if meter:
            await meter.book(usage - most)
        if calls:
            self._thoughts.keep(calls[0].id, reasoning, draft.signed_reasoning())
        yield Reply(text, reasoning, calls, usage, draft.truncated)

    async def _limits(self) -> Limits:
        facts = await self._endpoint.facts()
        if self._known_limits is None or self._known_limits.facts != facts:
            self._known_limits = Limits(facts, self._endpoint.config.context_window, ollama=self._endpoint.ollama)
        return self._known_limits


def _only_thought(reply: Reply) -> bool:
    """Whether the limit was reached before the answer began. Some providers hide the thinking that used it up."""
    return reply.truncated and not reply.text.strip() and not reply.tool_calls


async def _last(parts: AsyncGenerator[Delta | Reply]) -> Reply:
    *_, reply = [part async for part in parts]
    assert isinstance(reply, Reply)
    return reply


def _with_instruction(messages: Sequence[Message], instruction: str) -> list[Message]:
    """Many chat templates allow one system message, at the start."""
    if messages and messages[0]["role"] == "system" and isinstance(messages[0]["content"], str):
        return [{"role": "system", "content": f"{messages[0]['content']}\n\n{instruction}"}, *messages[1:]]
    return [{"role": "system", "content": instruction}, *messages]
