"""Work handed to outside agents, by the card that approved it."""

from loomtui.domain.guests import Delegation, DelegationState
from loomtui.domain.ids import IdKind
from loomtui.store.db import Db

_number = IdKind.CARD.number


def card_of(db: Db, key: str) -> str | None:
    """The card whose action has this key."""
    number = db.value("SELECT card FROM intents WHERE key = ? ORDER BY id DESC", key)
    return IdKind.CARD.of(number) if number else None


def begin(db: Db, card: str, agent: str, task: str) -> None:
    values = (_number(card), agent, task, DelegationState.RUNNING, db.now)
    db.run("INSERT OR REPLACE INTO delegations (card, agent, task, state, started) VALUES (?, ?, ?, ?, ?)", *values)


def set_progress(db: Db, card: str, progress: str) -> None:
    db.run("UPDATE delegations SET progress = ? WHERE card = ?", progress, _number(card))


def set_state(db: Db, card: str, state: DelegationState) -> None:
    db.run("UPDATE delegations SET state = ? WHERE card = ?", state, _number(card))


def find(db: Db, card: str) -> Delegation | None:
    return next(iter(_select(db, "WHERE card = ?", _number(card))), None)


def recent(db: Db, limit: int = 50) -> list[Delegation]:
    return _select(db, "ORDER BY card DESC LIMIT ?", limit)


def _select(db: Db, rest: str, *values: object) -> list[Delegation]:
    rows = db.stream(f"SELECT card, agent, task, state, started, progress FROM delegations {rest}", *values)
    return [Delegation(IdKind.CARD.of(r[0]), r[1], r[2], DelegationState(r[3]), db.time(r[4]), r[5]) for r in rows]
