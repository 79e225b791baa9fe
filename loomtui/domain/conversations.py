"""Conversations. Their messages form a tree, of which one branch is shown."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

CITATION = re.compile(r"\[([rck]\d{1,18}(?:[,;] ?[rck]\d{1,18}){0,20})\]")
_ID = re.compile(r"\b[rck]\d{1,18}\b")


def ids_in(text: str) -> list[str]:
    return list(dict.fromkeys(_ID.findall(text)))


def cited_in(text: str) -> list[str]:
    """The ids in `[c41]` and `[r3, r9]`, in order."""
    return ids_in(" ".join(CITATION.findall(text)))


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    text: str = ""
    data: str = ""  # an image, in base64; a strategy is not given it

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call with its result. They are one value so that no trimming can part them."""

    name: str
    arguments: dict[str, Any]
    result: str
    status: Literal["done", "card", "refused", "failed"] = "done"
    card: str | None = None


class Ending(StrEnum):
    WRITING = "writing"
    DONE = "done"
    STOPPED = "stopped"  # by the user, or because its process died
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Citation:
    id: str
    label: str  # where it is from, or a claim's kind and basis


@dataclass(frozen=True, slots=True, kw_only=True)
class Details:
    """What surrounds a message's text."""

    attachments: tuple[str, ...] = ()
    reasoning: str = ""
    tools: tuple[ToolUse, ...] = ()
    citations: tuple[Citation, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    window: int = 0
    prompt_tokens: int = 0  # of the last request
    seconds: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatMessage:
    id: str
    conversation: str
    depth: int  # its place on its branch, from 0
    role: Literal["user", "assistant"]
    text: str
    time: datetime
    status: Ending = Ending.DONE
    strategy: str | None = None
    model: str | None = None  # none for a reply that is recall only
    tokens: int = 0
    cost: float = 0.0
    details: Details = Details()
    versions: tuple[str, ...] = ()  # the ids of all messages in its place, itself included


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    id: str
    title: str  # as the user named it, or else its opening words
    strategy: str | None = None  # none: the configured one
    model: str | None = None
    project: str | None = None
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # by strategy
    draft: str = ""
    updated: datetime
    length: int = 0
    tokens: int = 0
    cost: float = 0.0
