"""`ctx.model`: what a model can do, and calls to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict, TypeVar, Unpack, cast, overload

import msgspec

from loomtui.strategy.host import Host
from loomtui.strategy.values import Capabilities, Effort, Findings, ModelChoice

T = TypeVar("T")


class Tuning(TypedDict, total=False):
    """For one call, or for all calls of one `Model`. What is left out comes from the config."""

    temperature: float | None
    reasoning_effort: Effort | None


class Model:
    """The conversation's model, or in a tick the background model. `named` gives any other."""

    def __init__(self, host: Host, capabilities: Capabilities, names: tuple[str, ...], choice: ModelChoice) -> None:
        self._host = host
        self._choice = choice
        self.names = names  # of the config's [models.NAME] tables
        self.name = capabilities.name
        self.available = capabilities.name is not None
        self.remote = capabilities.remote
        self.tools = capabilities.tools
        self.vision = capabilities.vision

    def named(self, name: str, **tuning: Unpack[Tuning]) -> "Model":
        """The model of the config's `[models.NAME]` table. Raises `HostError` if there is none."""
        choice = ModelChoice(name, **tuning)
        return Model(self._host, self._host.ask("model", Capabilities, model=choice), self.names, choice)

    def prefer(self, name: str) -> "Model":
        """`named(name)` if the config has that table, and otherwise this model."""
        return self.named(name) if name in self.names else self

    def choice(self, **tuning: Unpack[Tuning]) -> ModelChoice:
        """How the host is told which model to call."""
        return replace(self._choice, **tuning)

    def ask(self, prompt: str, *, system: str = "", max_tokens: int | None = None, **tuning: Unpack[Tuning]) -> str:
        asked = {"prompt": prompt, "system": system, "max_tokens": max_tokens, "model": self.choice(**tuning)}
        return cast(str, self._host.ask("ask", str, **asked))

    @overload
    def structured(self, prompt: str, schema: type[T], *, system: str = "", **tuning: Unpack[Tuning]) -> T: ...
    @overload
    def structured(self, prompt: str, schema: dict[str, Any], *, system: str = "", **tuning: Unpack[Tuning]) -> Any: ...
    def structured(self, prompt: str, schema: Any, *, system: str = "", **tuning: Unpack[Tuning]) -> Any:
        """An answer that fits `schema`: a dataclass, a TypedDict or a JSON schema."""
        asked = {"prompt": prompt, "system": system, "model": self.choice(**tuning)}
        if isinstance(schema, dict):
            return self._host.ask("structured", Any, schema=schema, **asked)
        return self._host.ask("structured", schema, schema=json_schema(schema), **asked)

    def run(
        self, prompt: str, *, tools: Sequence[str] = ("*",), rounds: int = 4, system: str = "", **tuning: Unpack[Tuning]
    ) -> Findings:
        """Let the model use `tools` up to `rounds` times, then answer."""
        names = [tools] if isinstance(tools, str) else list(tools)
        asked = {"prompt": prompt, "system": system, "tools": names, "rounds": rounds, "model": self.choice(**tuning)}
        return cast(Findings, self._host.ask("tool_loop", Findings, **asked))


def json_schema(shape: Any) -> dict[str, Any]:
    """Providers want the object itself at the top, and not a reference to it."""
    whole = msgspec.json.schema(shape)
    if reference := whole.pop("$ref", None):
        whole |= whole["$defs"][reference.rpartition("/")[2]]
    return whole
