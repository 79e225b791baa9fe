"""Who writes the replies. Anything with this shape can stand in for a model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from loomtui.delegation.speaker import AgentSpeaker
from loomtui.domain.errors import Refused
from loomtui.memory.spending import CappedModel, Spending
from loomtui.models.model import Model
from loomtui.models.models import Models
from loomtui.models.values import AGENT_PREFIX, Delta, Message, ModelInfo, Reply, Tool, Usage
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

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


@dataclass(slots=True)
class Tuned:
    """A speaker with a strategy's choice of parameters. An outside agent takes none."""

    _speaker: Speaker
    _temperature: float | None
    _effort: str | None
    name: str = field(init=False)

    def __post_init__(self) -> None:
        self.name = self._speaker.name

    @property
    def remote(self) -> bool:
        return self._speaker.remote

    async def info(self) -> ModelInfo:
        return await self._speaker.info()

    def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None
    ) -> AsyncGenerator[Delta | Reply]:
        return self._speaker.stream(messages, tools=tools, max_tokens=max_tokens, **self._parameters())

    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]:
        return await self._speaker.structured(messages, schema, max_tokens=max_tokens, **self._parameters())

    def _parameters(self) -> dict[str, Any]:
        tunable = isinstance(self._speaker, Model | CappedModel)
        return {"temperature": self._temperature, "reasoning_effort": self._effort} if tunable else {}


@dataclass(frozen=True)
class Speakers:
    _settings: Settings
    _store: Store
    _secrets: Secrets
    _models: Models
    _spending: Spending
    _runs: Runs

    async def background(self) -> Speaker | None:
        """For a tick's hooks: the background model, under the user's consent and the daily cap."""
        return await self._spending.speaker()

    async def table(self, name: str, *, background: bool) -> Speaker:
        """The model of `[models.NAME]`. In the background it is held to the same consent and cap as any other."""
        model = self._models.named(name)
        if not background:
            return self.named(name) or model
        if not self._settings.config.curation.enabled or model.name.startswith(AGENT_PREFIX):
            raise Refused(f"[models.{name}] cannot work in a tick: it is an agent, or [curation] enabled is false.")
        allowed = await self._spending.model()
        if model.remote and not (allowed and allowed.remote and allowed.place == model.place):
            raise Refused(
                f"[models.{name}] is remote, and you have not let {model.place} read memory in the background. "
                "Set a model of that provider as [curation.model], and run `loomtui curate --allow`."
            )
        return CappedModel(model, self._settings, self._store)

    def is_remote(self, table: str) -> bool:
        speaker = self.named(table)
        return speaker is not None and speaker.remote

    def named(self, name: str | None) -> Speaker | None:
        """The one place where a conversation's model name is resolved. With no name, the configured model."""
        config = self._settings.config
        configured = config.models.get(name) if name else config.model
        chosen = configured.name if configured else name or ""
        if chosen.startswith(AGENT_PREFIX):
            return AgentSpeaker(self._settings, self._secrets, self._runs, chosen)
        return None if name == NO_MODEL else self._models.chat(name)
