"""What the inspector shows: all that one turn sent, trimmed, recalled and called."""

import json
from dataclasses import dataclass, field
from typing import Any

from loomtui.models.values import Message, Usage

MAX_LOG_LINES = 200


@dataclass(frozen=True, slots=True)
class SlotReport:
    name: str
    tokens: int
    wanted: int  # before trimming
    priority: int | None = None  # none for what the host adds
    role: str = ""
    items: int = 1
    kept: int = 1
    why: str = ""  # it was trimmed
    dropped: tuple[str, ...] = ()  # ids


@dataclass(frozen=True, slots=True)
class Recalled:
    id: str
    text: str
    score: float | None = None
    why: str = ""


@dataclass(frozen=True, slots=True)
class Call:
    kind: str  # model or tool
    name: str
    request: str
    result: str
    seconds: float
    usage: Usage = field(default_factory=Usage)


@dataclass(slots=True, kw_only=True)
class Trace:
    strategy: str = ""
    version: str = ""
    file: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    model: str | None = None
    window: int = 0
    reply_room: int = 0
    slots: list[SlotReport] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)  # the last request, with images left out
    tools: list[dict[str, Any]] = field(default_factory=list)  # the schemas offered with it
    recalled: list[Recalled] = field(default_factory=list)
    left_out: list[Recalled] = field(default_factory=list)  # by the working context
    calls: list[Call] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)  # the warnings that only an edit of the strategy can mend
    seconds: float = 0.0
    recall_seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return sum(slot.tokens for slot in self.slots)

    @property
    def usage(self) -> Usage:
        return sum((call.usage for call in self.calls), Usage())

    @property
    def prompt(self) -> str:
        return transcript(self.messages)

    def log(self, text: str) -> None:
        if len(self.logs) <= MAX_LOG_LINES:
            self.logs.append(text if len(self.logs) < MAX_LOG_LINES else "(further lines are left out)")

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def mistake(self, text: str) -> None:
        self.warn(text)
        if text not in self.mistakes:
            self.mistakes.append(text)


def without_images(messages: list[Message]) -> list[Message]:
    return [message | {"content": text_of(message)} for message in messages]


def text_of(message: Message) -> str:
    content = message["content"] or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "[image]") for part in content)


def transcript(messages: list[Message]) -> str:
    lines = []
    for message in messages:
        lines += [f"── {message['role']}", *filter(None, [text_of(message)])]
        lines += [f"→ {c['function']['name']} {c['function']['arguments']}" for c in message.get("tool_calls", ())]
    return "\n".join(lines)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
