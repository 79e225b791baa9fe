"""The plain values that pass between a strategy and the host."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from loomtui.domain.conversations import Attachment, ToolUse

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
NEEDS = ("reply", "action", "nothing")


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
class Retry:
    """From `on_reply`: have the model write its reply again."""

    reason: str  # what was wrong, as the model is told it


@dataclass(frozen=True, slots=True, kw_only=True)
class Mail:
    """A mail that is being triaged, with what the reader made of it."""

    id: str
    subject: str = ""
    text: str = ""  # what the sender wrote, without quoted earlier mail
    author: str = ""  # the sender's name
    address: str = ""  # the sender's bare address, in lower case
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    time: datetime | None = None
    attachments: tuple[str, ...] = ()  # their names
    origin: str = "person"  # or cold, bulk or notice
    stakes: int = 1  # 0 trivial, 1 ordinary, 2 important, 3 grave
    for_me: bool = True  # false where the user is only copied in
    asks: tuple[str, ...] = ()  # the sentences that ask for something
    due: datetime | None = None  # the earliest date that it asks the user to meet
    settled: bool = False  # the user has answered it, or dealt with it in another way


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What a mail needs from the user. Any but `nothing` makes a card."""

    needs: str = "nothing"  # reply, action or nothing
    priority: int = 2  # from 0, the most urgent, to 3
    why: str = ""
    forward_to: str | None = None  # an address: the card then offers to pass the mail on

    def __post_init__(self) -> None:
        if self.needs not in NEEDS:
            raise ValueError(f"needs is one of {', '.join(NEEDS)}, not {str(self.needs)[:40]!r}")
        if self.priority not in range(4):
            raise ValueError("priority runs from 0, the most urgent, to 3")

    def changed(self, **fields: Any) -> "Verdict":
        return replace(self, **fields)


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


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """Which model a strategy wants, and how it is to be called."""

    table: str | None = None  # the NAME of [models.NAME]; None is the run's own model
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    reasoning_effort: Effort | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """All that a run knows before its first `ctx` call."""

    now: datetime
    budget: Budget
    model: Capabilities = Capabilities()
    model_names: tuple[str, ...] = ()
    input: Input = Input()
    user: str = ""
    guide: str = ""
    conversation: str | None = None
    project: str | None = None
    history_length: int = 0
    preview: bool = False
    remote: bool = False  # what the run reads may leave this machine
    options: dict[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
