"""What goes to a language model and what comes back."""

from dataclasses import dataclass
from typing import Any

# Messages and tools have the shape of OpenAI's chat API, which litellm translates for each provider.
Message = dict[str, Any]
Tool = dict[str, Any]

# A model name that starts so names an outside agent, which is not reached through litellm.
AGENT_PREFIX = "agent/"


@dataclass(frozen=True, slots=True)
class ModelInfo:
    window: int
    max_output: int
    tools: bool
    vision: bool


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
