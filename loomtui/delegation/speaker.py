"""An outside agent in place of a model, so that a subscriber can chat with no API key."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any

from loomtui.delegation.talking import agent_config, caller_for, talk
from loomtui.domain.cards import Card
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.models.errors import ModelError
from loomtui.models.prompts import prompt
from loomtui.models.shapes import Misfit, Shape
from loomtui.models.tokens import count_tokens
from loomtui.models.values import AGENT_PREFIX, Delta, Message, ModelInfo, Reply, Tool, Usage
from loomtui.run.run import Runs
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets

_REPLY_TOKENS = 4096


class AgentSpeaker:
    """Each reply is a fresh session that is given the whole prompt, so the strategy still decides what it knows."""

    def __init__(self, settings: Settings, secrets: Secrets, runs: Runs, name: str) -> None:
        self._settings = settings
        self._secrets = secrets
        self._runs = runs
        self._agent = name.removeprefix(AGENT_PREFIX)
        self.name = name
        self.on_card: Callable[[Card], object] | None = None  # set where the user is there to rule

    @property
    def remote(self) -> bool:
        config = self._settings.config.agents.get(self._agent)
        return config is None or config.remote

    async def info(self) -> ModelInfo:
        window = agent_config(self._settings, self._agent).context_window
        return ModelInfo(window, min(_REPLY_TOKENS, window // 4), tools=False, vision=False)

    async def stream(
        self, messages: Sequence[Message], *, tools: Sequence[Tool] = (), max_tokens: int | None = None
    ) -> AsyncGenerator[Delta | Reply]:
        turns = "\n\n".join(f"<{message['role']}>\n{message['content']}\n</{message['role']}>" for message in messages)
        asked = prompt("loomtui.delegation", "chat", turns=turns)
        deltas: list[Delta] = []
        try:
            caller = caller_for(self._settings, self._agent)
            async with (
                self._runs.start("agent reply", actor=caller.name, caller=caller) as run,
                aclosing(talk(run, self._secrets, self._agent, asked, self.on_card)) as updates,
            ):
                async for update in updates:
                    aside = f"\n· {one_line(update.text)}\n" if update.kind == "step" else update.text
                    deltas.append(Delta(update.text) if update.kind == "text" else Delta(reasoning=aside))
                    yield deltas[-1]
        except LoomError as error:
            raise ModelError(str(error)) from error
        text, reasoning = "".join(delta.text for delta in deltas), "".join(delta.reasoning for delta in deltas)
        yield Reply(text, reasoning, usage=Usage(count_tokens(asked), count_tokens(text)))

    async def structured(
        self, messages: Sequence[Message], schema: dict[str, Any], *, max_tokens: int | None = None
    ) -> tuple[Any, Usage]:
        shape = Shape(schema)
        *_, reply = [part async for part in self.stream([*messages, {"role": "user", "content": shape.instruction}])]
        assert isinstance(reply, Reply)
        try:
            return shape.read(reply.text), reply.usage
        except Misfit as misfit:
            raise ModelError(f"{self.name} gave no usable answer: {misfit}.") from None
