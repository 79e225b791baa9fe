"""What the parts of one run share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from loomtui.domain.cards import Card
from loomtui.domain.conversations import ToolUse
from loomtui.domain.runs import Run
from loomtui.models.values import ModelInfo
from loomtui.runtime.chat.speakers import Speaker
from loomtui.runtime.chat.trace import Trace
from loomtui.runtime.delegation.speaker import AgentSpeaker
from loomtui.store import messages

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_WITHOUT_A_MODEL = ModelInfo(window=16_384, max_output=1024, tools=False, vision=False)


@dataclass(slots=True)
class Scope:
    runtime: "Runtime"
    run: Run
    speaker: Speaker | None
    conversation: str | None = None
    depth: int = 0  # of the user's message; the history lies above it
    attended: bool = False  # the user can rule on a card now, so a tool may wait for that
    info: ModelInfo = _WITHOUT_A_MODEL
    trace: Trace = field(default_factory=Trace)
    uses: set[str] = field(default_factory=set)  # records and claims that the strategy or the model was given
    local_messages: set[str] = field(default_factory=set)
    doing: Callable[[str, ToolUse | None], None] = lambda activity, waiting: None

    async def load(self) -> None:
        if self.conversation:
            self.local_messages = await self.runtime.store.read(messages.local_only, self.conversation)
        if self.attended and isinstance(self.speaker, AgentSpeaker):
            self.speaker.on_card = self._waits_for
        if self.speaker:
            self.trace.model = self.speaker.name
            self.info = await self.speaker.info()
        self.trace.window, self.trace.reply_room = self.info.window, self.reply_room

    def _waits_for(self, card: Card) -> None:
        self.doing("Waiting for your ruling", ToolUse(card.title, {}, card.will, "card", card.id))

    @property
    def remote(self) -> bool:
        return bool(self.speaker and self.speaker.remote)

    @property
    def withheld(self) -> set[str]:
        return self.local_messages if self.remote else set()

    @property
    def proposer(self) -> str:
        return f"strategy {self.trace.strategy}"

    @property
    def reply_room(self) -> int:
        return min(self.info.max_output, self.runtime.settings.config.chat.reply_tokens)

    @property
    def room(self) -> int:
        return self.info.window - self.reply_room

    def given(self, ids: Iterable[str]) -> None:
        self.uses.update(id for id in ids if id[0] in "rc")

    async def private(self) -> bool:
        """Whether what this run writes could hold local-only material."""
        if self.remote:
            return False
        return bool(self.local_messages) or await self.runtime.store.read(messages.any_local_only, list(self.uses))
