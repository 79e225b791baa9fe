"""The audit log, and what it says about the last days."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from loomtui.domain.audit import AuditEntry, ChainCheck
from loomtui.store import audit, watching
from loomtui.store.db import Db
from loomtui.store.store import Store

_TALLIES = {
    "runs": "run",
    "cards": "card.made",
    "rulings": "ruling",
    "actions": "action",
    "failures": "action.failed",
    "tokens": "tokens",
}


@dataclass(frozen=True, slots=True)
class Day:
    date: date
    runs: int  # other than ticks, which would drown the rest
    cards: int
    rulings: int
    actions: int
    failures: int
    tokens: int  # in chat
    cost: float


class Activity:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def entries(
        self, limit: int = 100, *, before: int | None = None, event: str | None = None, subject: str | None = None
    ) -> list[AuditEntry]:
        """Newest first. `event` matches by prefix."""
        return await self._store.read(audit.recent, limit, before=before, event=event, subject=subject)

    async def verify(self) -> ChainCheck:
        return await self._store.read(audit.verify)

    async def note(self, event: str) -> None:
        """Logs something that the user did outside the store, such as looking at its key."""
        await self._store.write(lambda db: audit.append(db, db.now, event, "user"))

    async def days(self, count: int = 28) -> list[Day]:
        """Oldest first."""
        return await self._store.read(_days, count)


def _days(db: Db, count: int) -> list[Day]:
    first = db.now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=count - 1)
    tally: Counter[tuple[date, str]] = Counter()
    for time, event in watching.activity_since(db, first):
        if event not in ("run.tick", "run.upkeep", "run.failed", "run.stopped"):
            tally.update({(time.date(), event), (time.date(), event.partition(".")[0])})
    dates = [first.date() + timedelta(days=offset) for offset in range(count)]
    costs = dict.fromkeys(dates, 0.0)
    for time, tokens, cost in watching.chat_spending_since(db, first):
        tally[time.date(), "tokens"] += tokens
        costs[time.date()] = costs.get(time.date(), 0) + cost
    return [Day(day, cost=costs[day], **{name: tally[day, event] for name, event in _TALLIES.items()}) for day in dates]


def describe(entry: AuditEntry) -> str:
    """Its detail on one line, with hashes shortened."""

    def short(value: object) -> str:
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        return text[:8] if len(text) >= 32 and text.isalnum() else text

    return " ".join(f"{name}={short(value)}" for name, value in entry.detail.items() if value not in (None, []))
