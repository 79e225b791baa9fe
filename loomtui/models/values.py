"""What goes to a language model and what comes back."""

from dataclasses import dataclass
from typing import Any

# Messages and tools have the shape of OpenAI's chat API, which litellm translates for each provider.
Message = dict[str, Any]
Tool = dict[str, Any]

# A model name that starts so names an outside agent, which is not reached through litellm.
AGENT_PREFIX = "agent/"

_USUAL_REPLY = 4096


@dataclass(frozen=True, slots=True)
class ModelInfo:
    window: int
    max_output: int  # the room that a reply gets unless the user asks for more
    tools: bool
    vision: bool
    provider_max: int | None = None  # the longest reply that the provider allows

    def reply_room(self, wanted: int | None) -> int:
        """The room for a reply, given `[chat] reply_tokens`. The prompt always keeps half of the window."""
        if wanted is None:
            return min(self.max_output, _USUAL_REPLY)
        return min(wanted, self.window // 2, self.provider_max or self.max_output)

    def after_cut_off(self, wanted: int | None) -> str:
        """What would really give a longer reply than `reply_room(wanted)`."""
        room = self.reply_room(wanted)
        if room < self.reply_room(self.window):
            return f"Ask it to go on, or raise [chat] reply_tokens above {room}."
        if room == self.window // 2:
            return f"Ask it to go on, or raise both [model] context_window and [chat] reply_tokens (now {room})."
        return "Ask it to go on: this model writes no more at once."


@dataclass(frozen=True, slots=True)
class Usage:
    input: int = 0
    output: int = 0
    cost: float = 0.0  # in dollars; 0 where the price is unknown

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output, self.cost + other.cost)

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(self.input - other.input, self.output - other.output, self.cost - other.cost)


@dataclass(frozen=True, slots=True)
class Delta:
    text: str = ""
    reasoning: str = ""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so possibly malformed


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    truncated: bool = False  # it ran into the output limit
