"""What the parts of one turn, or of one call of a strategy's hook, share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from loomtui.chat.speakers import Speaker, Speakers
from loomtui.chat.trace import Trace
from loomtui.chat.wording import tokens_of, user_message
from loomtui.delegation.speaker import AgentSpeaker
from loomtui.domain.cards import Card
from loomtui.domain.conversations import ToolUse
from loomtui.models.values import ModelInfo
from loomtui.operations.catalog import Operations
from loomtui.run.run import Caller, Run
from loomtui.sandbox.strategies import Strategies
from loomtui.store.store import Store
from loomtui.strategy.values import Budget, Capabilities

_WITHOUT_A_MODEL = ModelInfo(window=16_384, max_output=1024, tools=False, vision=False)


def caller_with(speaker: Speaker | None, *, attended: bool = False, project: str | None = None) -> Caller:
    """A strategy may see what its model may. It gets its own name once it is known which one runs."""
    return Caller("strategy", remote=bool(speaker and speaker.remote), attended=attended, project=project)


@dataclass(frozen=True, slots=True)
class Stage:
    """What a strategy runs on, whichever run it is in."""

    store: Store  # for conversations and a strategy's own state; memory is reached through the run
    strategies: Strategies
    operations: Operations
    speakers: Speakers


@dataclass(slots=True)
class Scope:
    stage: Stage
    run: Run
    speaker: Speaker | None
    conversation: str | None = None
    depth: int = 0  # of the user's message; the history lies above it
    info: ModelInfo = _WITHOUT_A_MODEL
    trace: Trace = field(default_factory=Trace)
    doing: Callable[[str, ToolUse | None], None] = lambda activity, waiting: None
    background: bool = False  # it is a tick's, so every model is under the daily cap
    recall_only: bool = False  # the user has turned models off for this conversation
    strict: bool = False  # a strategy that fails ends the turn, and no other stands in for it
    calls_models: bool = False  # even though the run is dry

    @property
    def preview(self) -> bool:
        """Whether placeholders stand in for a model's answers."""
        return self.run.dry and not self.calls_models

    @property
    def capabilities(self) -> Capabilities:
        if self.speaker is None:
            return Capabilities()
        return Capabilities(self.speaker.name, self.speaker.remote, self.info.tools, self.info.vision)

    def budget(self, question: str) -> Budget:
        left = min(self.room - tokens_of([user_message(question)]), self.run.settings.config.chat.prompt_tokens)
        return Budget(self.info.window, self.reply_room, max(0, left))

    async def load(self) -> None:
        if self.conversation:
            await self.run.memory.enter_conversation(self.conversation)
        if self.run.caller.attended and isinstance(self.speaker, AgentSpeaker):
            self.speaker.on_card = self._waits_for
        self.speak_with(self.speaker, await self.speaker.info() if self.speaker else self.info)

    def speak_with(self, speaker: Speaker | None, info: ModelInfo) -> None:
        self.speaker, self.info = speaker, info
        self.trace.model = speaker.name if speaker else None
        self.trace.window, self.trace.reply_room = self.info.window, self.reply_room

    def _waits_for(self, card: Card) -> None:
        self.doing("Waiting for your ruling", ToolUse(card.title, {}, card.will, "card", card.id))

    @property
    def reply_room(self) -> int:
        return self.info.reply_room(self.run.settings.config.chat.reply_tokens)

    @property
    def room(self) -> int:
        return self.info.window - self.reply_room
