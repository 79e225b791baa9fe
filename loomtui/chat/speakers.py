"""Who writes the replies. Anything with this shape can stand in for a model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, cast

from loomtui.delegation.speaker import AgentSpeaker
from loomtui.memory.spending import Spending
from loomtui.models.model import Model
from loomtui.models.models import Models
from loomtui.models.values import AGENT_PREFIX, Delta, Message, ModelInfo, Reply, Tool, Usage
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets

NO_MODEL = "none"


class Speaker(Protocol):
    name: str

    @property
    def remote(self) -> bool: ...

    async def info(self) -> ModelInfo: ...

    def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None
    ) -> AsyncGenerator[Delta | Reply]: ...

    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]: ...


@dataclass(frozen=True, slots=True)
class _Text:
    answer: str


class Background:
    """The background model, for the loop's hooks. `Spending` counts each call against the daily cap."""

    def __init__(self, model: Model, spending: Spending) -> None:
        self._model, self._spending = model, spending
        self.name, self.remote = model.name, model.remote

    async def info(self) -> ModelInfo:
        return replace(await self._model.info(), tools=False)

    async def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None
    ) -> AsyncGenerator[Delta | Reply]:
        yield Reply((await self._spending.ask(messages, _Text, max_tokens=max_tokens)).answer)

    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]:
        return await self._spending.ask(messages, cast(Any, schema), max_tokens=max_tokens), Usage()


@dataclass(frozen=True, slots=True)
class Speakers:
    _settings: Settings
    _secrets: Secrets
    _models: Models
    _runs: Runs

    def named(self, name: str | None) -> Speaker | None:
        """The one place where a conversation's model name is resolved. With no name, the configured model."""
        configured = self._settings.config.model
        chosen = name or (configured.name if configured else "")
        if chosen.startswith(AGENT_PREFIX):
            return AgentSpeaker(self._settings, self._secrets, self._runs, chosen)
        return None if name == NO_MODEL else self._models.chat(name)
