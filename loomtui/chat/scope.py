"""What the parts of one turn, or of one call of a strategy's hook, share."""

from collections.abc import Callable
from dataclasses import dataclass, field

from loomtui.chat.speakers import Speaker
from loomtui.chat.trace import Trace
from loomtui.delegation.speaker import AgentSpeaker
from loomtui.domain.cards import Card
from loomtui.domain.conversations import ToolUse
from loomtui.models.values import ModelInfo
from loomtui.operations.catalog import Operations
from loomtui.run.run import Caller, Run
from loomtui.sandbox.strategies import Strategies
from loomtui.store.store import Store

_WITHOUT_A_MODEL = ModelInfo(window=16_384, max_output=1024, tools=False, vision=False)


def caller_with(speaker: Speaker | None, *, attended: bool = False) -> Caller:
    """A strategy may see what its model may. It gets its own name once it is known which one runs."""
    return Caller("strategy", remote=bool(speaker and speaker.remote), attended=attended)


@dataclass(frozen=True, slots=True)
class Stage:
    """What a strategy runs on, whichever run it is in."""

    store: Store  # for conversations and a strategy's own state; memory is reached through the run
    strategies: Strategies
    operations: Operations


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

    async def load(self) -> None:
        if self.conversation:
            await self.run.memory.enter_conversation(self.conversation)
        if self.run.caller.attended and isinstance(self.speaker, AgentSpeaker):
            self.speaker.on_card = self._waits_for
        if self.speaker:
            self.trace.model = self.speaker.name
            self.info = await self.speaker.info()
        self.trace.window, self.trace.reply_room = self.info.window, self.reply_room

    def _waits_for(self, card: Card) -> None:
        self.doing("Waiting for your ruling", ToolUse(card.title, {}, card.will, "card", card.id))

    @property
    def reply_room(self) -> int:
        return self.info.reply_room(self.run.settings.config.chat.reply_tokens)

    @property
    def room(self) -> int:
        return self.info.window - self.reply_room
