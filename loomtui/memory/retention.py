"""How firmly an item is held. The score bears on ranking and on what gets summarised. It never deletes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from loomtui.domain.claims import CORE_KINDS, CURRENT, FALLEN, Kind
from loomtui.domain.errors import NotFound
from loomtui.domain.text import count
from loomtui.store import uses
from loomtui.store.db import Db
from loomtui.store.index import id_of, item_of
from loomtui.store.store import Store

_HALF_LIFE_DAYS = 30  # and as much again for each recall
_HALF_FREQUENCY = 4  # recalls
_MID, _LONG = 0.35, 0.65
_NEVER_FADE = {Kind.GOAL: "an active goal", Kind.COMMITMENT: "an open commitment"}


class Tier(StrEnum):
    SHORT = "short"
    MID = "mid"
    LONG = "long"


@dataclass(frozen=True, slots=True)
class Score:
    importance: float
    importance_why: str
    accesses: int
    idle_days: float
    pinned: bool
    held: str | None  # why it does not fade

    @property
    def frequency(self) -> float:
        return self.accesses / (self.accesses + _HALF_FREQUENCY)

    @property
    def half_life_days(self) -> int:
        return _HALF_LIFE_DAYS * (1 + self.accesses)

    @property
    def decay(self) -> float:
        return float(0.5 ** (self.idle_days / self.half_life_days))

    @property
    def score(self) -> float:
        """From 0 to 1. Importance and use each close part of the gap to 1, and idle time wears the sum down."""
        return 1.0 if self.held else (1 - (1 - self.importance) * (1 - self.frequency)) * self.decay

    @property
    def tier(self) -> Tier:
        return Tier.LONG if self.score >= _LONG else Tier.MID if self.score >= _MID else Tier.SHORT

    @property
    def reasons(self) -> list[str]:
        if self.held:
            return [f"{self.held}, so it does not fade"]
        idle = count(int(self.idle_days), "day")
        return [
            f"importance {self.importance:.2f}: {self.importance_why}",
            f"frequency {self.frequency:.2f}: recalled {count(self.accesses, 'time')}",
            f"decay {self.decay:.2f}: idle for {idle}, halving every {self.half_life_days} days",
        ]

    def __str__(self) -> str:
        return f"{self.tier} tier, {self.score:.2f} ({'; '.join(self.reasons)})"


class Retention:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def explain(self, id: str) -> Score:
        return await self._store.read(_explain, id)

    async def pin(self, id: str, on: bool = True) -> Score:
        def set_pin(db: Db) -> Score:
            uses.pin(db, item_of(id), on)
            return _explain(db, id)

        return await self._store.write(set_pin)

    async def pinned(self) -> list[str]:
        return [id_of(item) for item in await self._store.read(uses.pinned)]

    async def touch(self, ids: Iterable[str]) -> None:
        """Count an access, as when the user opens an item."""
        await self._store.write(uses.touch, [item_of(id) for id in ids])


def scores(db: Db, items: Sequence[int]) -> dict[int, Score]:
    now = db.now.timestamp()
    return {
        item: Score(*_importance(use), use.count, max(0, now - use.since) / 86400, use.pinned, _held(use))
        for item, use in uses.of(db, items).items()
    }


def _explain(db: Db, id: str) -> Score:
    if found := scores(db, [item_of(id)]):
        return found[item_of(id)]
    raise NotFound(f"There is no record or claim {id}.")


def _held(use: uses.Use) -> str | None:
    if use.pinned:
        return "pinned"
    return next((why for kind, why in _NEVER_FADE.items() if use.kind == kind and use.status in CURRENT), None)


def _importance(use: uses.Use) -> tuple[float, str]:
    if use.status in FALLEN:
        return 0.2, f"a claim that is {use.status}"
    if use.status:
        return (0.7, f"a {use.kind}") if use.kind in CORE_KINDS else (0.5, "a claim")
    if use.quoted:
        return 0.5, "a claim quotes it"
    return (0.3, "your own words") if use.own else (0.2, "an ordinary record")
