"""Other agents: those that call in with a token, and those that are handed work."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Scope(StrEnum):
    READ = "read"
    PROPOSE = "propose"
    RULE = "rule"


@dataclass(frozen=True, slots=True)
class Token:
    name: str
    scopes: tuple[Scope, ...]
    mine: bool  # the user's own, and not an agent's
    created: datetime
    revoked: datetime | None = None


class DelegationState(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Delegation:
    card: str
    agent: str
    task: str
    state: DelegationState
    started: datetime
    progress: str  # the end of what the agent has said and done
