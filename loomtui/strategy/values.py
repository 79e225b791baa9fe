"""The plain values that pass between a strategy and the host."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from loomtui.domain.conversations import Attachment, ToolUse


@dataclass(frozen=True, slots=True)
class Input:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class ToolInfo:
    name: str
    description: str
    read_only: bool


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)

    def changed(self, **arguments: Any) -> "ToolCall":
        return replace(self, arguments=self.arguments | arguments)


@dataclass(frozen=True, slots=True)
class Refuse:
    reason: str


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    text: str
    tools: tuple[ToolUse, ...] = ()  # what the assistant used before it wrote `text`
    id: str | None = None
    time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    user: Message
    reply: Message


@dataclass(frozen=True, slots=True)
class Findings:
    """How a tool loop ended."""

    text: str
    tools: tuple[ToolUse, ...] = ()


@dataclass(frozen=True, slots=True)
class Budget:
    window: int  # all that the model can hold
    reply: int  # kept free for its reply
    slots: int  # what is left for slots and tool schemas beside the user's message


@dataclass(frozen=True, slots=True)
class Capabilities:
    name: str | None = None  # None: no model may be called in this run
    remote: bool = False
    tools: bool = False
    vision: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """All that a run knows before its first `ctx` call."""

    now: datetime
    budget: Budget
    model: Capabilities = Capabilities()
    input: Input = Input()
    user: str = ""
    guide: str = ""
    conversation: str | None = None
    history_length: int = 0
    preview: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
