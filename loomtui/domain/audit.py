"""The audit log's values. It holds ids and keyed hashes and never text, so `forget` leaves it whole."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class AuditEntry:
    id: int
    time: datetime
    event: str
    actor: str
    subject: str | None
    detail: dict[str, Any]
    hash: str


@dataclass(frozen=True, slots=True)
class ChainCheck:
    ok: bool
    entries: int
    head: str  # note it down elsewhere to prove later that nothing before it was rewritten
    broken_at: int | None = None
