"""What loomtui can do to the world, and the proof that it did."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Protocol


class Effect(StrEnum):
    READ = "read"
    DRAFT = "draft"  # stays with the user: a saved draft, a note, a proposed claim
    OUTBOUND = "outbound"  # reaches other people, or could carry memory out
    CORE = "core"  # changes a goal, a core decision or authority


class Level(StrEnum):
    """How far loomtui may go by itself."""

    OBSERVE = "observe"
    DRAFT = "draft"
    ASK = "ask"
    AUTO = "auto"
    EXPLICIT = "explicit"


@dataclass(frozen=True, slots=True)
class Action:
    """One thing to do. It names no effect of its own: the host derives that from `kind`."""

    kind: str  # the action class, such as "mail.send"
    target: str  # whom or what it reaches: an address, a host, a repository
    payload: dict[str, Any] = field(default_factory=dict)  # "body" holds the text that the user may edit
    connector: str | None = None

    @property
    def digest(self) -> str:
        """What an approval is bound to."""
        whole = json.dumps([self.kind, self.target, self.payload, self.connector], sort_keys=True)
        return hashlib.sha256(whole.encode()).hexdigest()

    @property
    def recipients(self) -> list[str]:
        """Everyone whom its payload names, so that a harmless `target` cannot stand in for them."""
        found: list[str] = []
        for name in ("to", "cc", "bcc", "attendees"):
            named = self.payload.get(name) or ()
            found += map(str, named) if isinstance(named, list | tuple | dict) else [str(named)]
        return found


class Outcome(StrEnum):
    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Receipt:
    outcome: Outcome
    detail: str  # what was done and read back, or why it failed
    recovery: str | None = None
    reference: str | None = None  # the world's name for the result: a Message-ID, a path, an address
    result: str | None = None  # what a tool or an agent returned
    time: datetime | None = None


class Actor(Protocol):
    """Carries out actions that have passed the gate. `key` is the same on every try of one action."""

    async def act(self, action: Action, key: str) -> Receipt:
        """Do it once and say what the other side answered. Raises `LoomError` if it was not done."""

    async def verify(self, action: Action, key: str) -> Receipt:
        """Read the world back: verified if it is there, failed if it surely is not, otherwise unverified."""
