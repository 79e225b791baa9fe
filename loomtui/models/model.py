"""One language model."""

import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Any, TypeVar, overload

from loomtui.domain.text import storable
from loomtui.models.endpoint import Endpoint
from loomtui.models.errors import MalformedOutput, Rejected, WindowExceeded
from loomtui.models.gateway import Answer
from loomtui.models.prompts import prompt
from loomtui.models.shapes import Misfit, Shape
from loomtui.models.tokens import count_tokens
from loomtui.models.values import Delta, Message, ModelInfo, Reply, Tool, ToolCall, Usage

T = TypeVar("T")

_UNKNOWN_WINDOW = 8192
_OLLAMA_WINDOW = 8192  # Ollama reserves memory for the whole window, so its largest is no default.
_TRIES = 3


class Model:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._takes_schemas = True
        self.name = endpoint.config.name

    @property
    def remote(self) -> bool:
        return self._endpoint.remote

    @property
    def place(self) -> str:
        return self._endpoint.place

    async def info(self) -> ModelInfo:
        """The config's word first, then litellm's. A model that neither knows is taken to call tools."""
        config, facts = self._endpoint.config, await self._endpoint.facts()
        known = facts["window"] or _UNKNOWN_WINDOW
        window = config.context_window or (min(known, _OLLAMA_WINDOW) if self._endpoint.ollama else known)
        return ModelInfo(
            window=window,
            max_output=min(facts["max_output"] or 4096, window // 4),
            tools=facts["tools"] is not False if config.tools is None else config.tools,
            vision=bool(facts["vision"] if config.vision is None else config.vision),
        )

    async def priced(self, input: int, output: int) -> Usage:
        """What so many tokens cost at the provider's list price."""
        facts = await self._endpoint.facts()
        cost = input * (facts["input_price"] or 0) + output * (facts["output_price"] or 0)
        return Usage(input, output, cost if self.remote else 0.0)

    async def stream(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        max_tokens: int | None = None,
        **options: Any,
    ) -> AsyncGenerator[Delta | Reply]:
        """The reply in pieces, and last the whole of it. Cancelling or closing stops the request.

        `options` are further litellm parameters, such as `temperature`.
        """
        request = {"messages": list(messages), "tools": list(tools) or None, "max_tokens": max_tokens} | options
        if self._endpoint.ollama:  # Without both, Ollama cuts the prompt short and does not say so.
            request |= {"model": f"ollama_chat/{self.name.partition('/')[2]}", "num_ctx": (await self.info()).window}
        draft = _Draft()
        async with aclosing(self._endpoint.request("chat", request)) as chunks:
            async for chunk in chunks:
                if delta := draft.add(chunk):
                    yield delta
        text = "".join(draft.text)
        counted = draft.usage or (count_tokens(json.dumps(messages, ensure_ascii=False)), count_tokens(text))
        yield Reply(text, "".join(draft.reasoning), draft.calls(), await self.priced(*counted), draft.truncated)

    async def complete(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None, **options: Any
    ) -> Reply:
        *_, reply = [part async for part in self.stream(messages, tools=tools, max_tokens=max_tokens, **options)]
        assert isinstance(reply, Reply)
        return reply

    @overload
    async def structured(
        self, messages: Sequence[Message], schema: type[T], *, max_tokens: int | None = None
    ) -> tuple[T, Usage]: ...

    @overload
    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]: ...

    async def structured(
        self, messages: Sequence[Message], schema: type[T] | dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]:
        """An answer that fits a dataclass or a JSON Schema. One that does not is sent back with its fault."""
        shape = Shape(schema)
        asked = _with_instruction(messages, shape.instruction)
        retry: list[Message] = []
        usage = Usage()
        for _ in range(_TRIES):
            reply = await self._complete_as(shape, asked + retry, max_tokens)
            usage += reply.usage
            try:
                return shape.read(reply.text), usage
            except Misfit as misfit:
                problem = "it was cut off, so write less" if reply.truncated else str(misfit)
            retry = [
                {"role": "assistant", "content": reply.text[:600] or "(nothing)"},
                {"role": "user", "content": prompt("loomtui.models", "json_again", problem=problem)},
            ]
        raise MalformedOutput(f"{self.name} gave no usable answer in {_TRIES} tries: {problem}.", usage)

    async def _complete_as(self, shape: Shape, messages: list[Message], max_tokens: int | None) -> Reply:
        if self._takes_schemas:
            wanted = {"type": "json_schema", "json_schema": {"name": "answer", "schema": shape.schema}}
            try:
                return await self.complete(messages, max_tokens=max_tokens, response_format=wanted)
            except WindowExceeded:
                raise
            except Rejected:
                pass  # Some servers take no schema. The instruction holds it too.
        reply = await self.complete(messages, max_tokens=max_tokens)
        self._takes_schemas = False
        return reply


def _with_instruction(messages: Sequence[Message], instruction: str) -> list[Message]:
    """Many chat templates allow one system message, at the start."""
    if messages and messages[0]["role"] == "system" and isinstance(messages[0]["content"], str):
        return [{"role": "system", "content": f"{messages[0]['content']}\n\n{instruction}"}, *messages[1:]]
    return [{"role": "system", "content": instruction}, *messages]


class _Draft:
    """A reply while its chunks arrive."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.usage: tuple[int, int] | None = None
        self.truncated = False
        self._calls: list[dict[str, str]] = []
        self._open: dict[int, dict[str, str]] = {}

    def add(self, chunk: Answer) -> Delta | None:
        if any(usage := chunk.get("usage", ())):
            self.usage = (usage[0], usage[1])
        self.truncated |= chunk.get("finish") == "length"
        for fragment in chunk.get("calls", ()):
            self._add_to_call(fragment)
        delta = Delta(storable(chunk.get("text") or ""), storable(chunk.get("reasoning") or ""))
        self.text.append(delta.text)
        self.reasoning.append(delta.reasoning)
        return delta if delta.text or delta.reasoning else None

    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(call["id"], call["name"], call["arguments"] or "{}") for call in self._calls)

    def _add_to_call(self, fragment: Answer) -> None:
        """Fragments join by index, but some providers give every call index 0, so a new id starts a new call."""
        call = self._open.get(fragment["index"])
        if call is None or (fragment["id"] and fragment["id"] != call["id"]):
            call = {"id": fragment["id"] or f"call_{len(self._calls)}", "name": "", "arguments": ""}
            self._open[fragment["index"]] = call
            self._calls.append(call)
        call["name"] = call["name"] or storable(fragment["name"] or "")
        call["arguments"] += storable(fragment["arguments"] or "")
