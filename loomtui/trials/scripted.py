"""Models that give the answers of a script, and note what they were asked."""

import json
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from loomtui.chat.speakers import NO_MODEL
from loomtui.chat.trace import transcript
from loomtui.domain.errors import NotFound
from loomtui.models.errors import ModelError
from loomtui.models.shapes import Misfit, Shape
from loomtui.models.values import Delta, Message, ModelInfo, Reply, Tool, Usage

DEFAULT = "default"  # the name of the model that is not named


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    messages: Sequence[Message]
    tools: tuple[str, ...] = ()  # the names of those on offer
    schema: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        return transcript(list(self.messages))


Script = Callable[[Request], Reply]


@dataclass(slots=True)
class ScriptedSpeakers:
    """Stands in for `Speakers`."""

    script: Script
    tables: Sequence[str] = ()
    has_default: bool = True
    requests: list[Request] = field(default_factory=list)

    def named(self, name: str | None) -> "_Speaker | None":
        if name == NO_MODEL or not (name or self.has_default):
            return None
        return _Speaker(name or DEFAULT, self._answer)

    async def background(self) -> "_Speaker | None":
        return self.named(None)

    async def table(self, name: str, *, background: bool) -> "_Speaker":
        if name not in self.tables:
            raise NotFound(f"There is no table [models.{name}]. Add one to the config, or to a test's `models`.")
        return _Speaker(name, self._answer)

    def is_remote(self, table: str) -> bool:
        return False

    def _answer(self, request: Request) -> Reply:
        self.requests.append(request)
        return self.script(request)


@dataclass(slots=True)
class _Speaker:
    name: str
    _script: Script
    remote: bool = False

    async def info(self) -> ModelInfo:
        return ModelInfo(window=32_768, max_output=4096, tools=True, vision=False)

    async def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None
    ) -> AsyncGenerator[Delta | Reply]:
        reply = self._script(Request(self.name, messages, tuple(tool["function"]["name"] for tool in tools)))
        yield Delta(reply.text)
        yield reply

    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]:
        text = self._script(Request(self.name, messages, schema=schema)).text
        try:
            return Shape(schema).read(text), Usage()
        except Misfit as misfit:
            raise ModelError(f"The scripted answer {json.dumps(text[:80])} does not fit: {misfit}.") from None
