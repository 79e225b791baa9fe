"""Actions on their way: the intent, written first, and then the receipt."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.actions import Action, Receipt
from loomtui.domain.ids import IdKind
from loomtui.store.db import EACH, Db, from_json, to_json

QUEUED, ACTING, FINISHED, UNDONE = "queued", "acting", "finished", "undone"


@dataclass(frozen=True, slots=True)
class Intent:
    number: int
    card: str | None
    run: str | None
    key: str
    action: Action
    state: str
    tried: bool
    not_before: datetime
    snapshot: str | None
    receipt: Receipt | None


def _select(db: Db, where: str, *values: object) -> list[Intent]:
    rows = db.stream(
        f"SELECT id, card, run, key, action, state, tried, not_before, snapshot, receipt FROM intents WHERE {where}",
        *values,
    )
    return [
        Intent(
            *(r[0], r[1] and IdKind.CARD.of(r[1]), r[2], r[3], from_json(r[4], Action), r[5], bool(r[6])),
            *(db.time(r[7]), r[8], r[9] and from_json(r[9], Receipt)),
        )
        for r in rows
    ]


def add(db: Db, action: Action, not_before: datetime, *, card: str | None = None, run: str | None = None) -> int:
    """A retry of the same action keeps its key, so that the other side can tell that it is the same."""
    last = of_card(db, card) if card else None
    retry = last if last and last.state == FINISHED and last.action.digest == action.digest else None
    return db.insert(
        "intents",
        card=card and IdKind.CARD.number(card),
        run=run,
        key=retry.key if retry else secrets.token_hex(16),
        action=to_json(action),
        state=QUEUED,
        tried=retry is not None,
        not_before=not_before,
    )


def finished_of_kinds(db: Db, time: datetime, kinds: Iterable[str]) -> list[Intent]:
    """Since `time`, oldest first."""
    where = f"state = ? AND not_before >= ? AND action ->> '$.kind' IN {EACH} ORDER BY id"
    return _select(db, where, FINISHED, time, to_json(list(kinds)))


def about_event(db: Db, uid: str) -> list[Intent]:
    """The changes that were made to it, and the mails that tell its guests, whether sent or on their way."""
    where = "state != ?1 AND ?2 IN (receipt ->> '$.reference', action ->> '$.payload.invitation.uid') ORDER BY id"
    return _select(db, where, UNDONE, uid)


def find(db: Db, number: int) -> Intent | None:
    return next(iter(_select(db, "id = ?", number)), None)


def of_card(db: Db, card: str) -> Intent | None:
    return next(iter(_select(db, "card = ? ORDER BY id DESC LIMIT 1", IdKind.CARD.number(card))), None)


def unfinished(db: Db) -> list[Intent]:
    return _select(db, "state IN (?, ?) ORDER BY id", QUEUED, ACTING)


def finished_since(db: Db, time: datetime) -> list[Intent]:
    return _select(db, "state = ? AND not_before >= ? ORDER BY id", FINISHED, time)


def begin(db: Db, number: int, snapshot: str | None) -> bool:
    """False if it was undone meanwhile."""
    sql = """UPDATE intents SET state = ?1, tried = 1, snapshot = coalesce(snapshot, ?2)
             WHERE id = ?3 AND state IN (?1, ?4)"""
    return bool(db.run(sql, ACTING, snapshot, number, QUEUED))


def finish(db: Db, number: int, receipt: Receipt) -> None:
    db.update("intents", number, state=FINISHED, receipt=to_json(receipt))


def undo(db: Db, intent: Intent) -> None:
    # A retry that never began gives way to the try before it, whose key must not be lost.
    if intent.state == QUEUED:
        db.run("DELETE FROM intents WHERE id = ?", intent.number)
    else:
        db.update("intents", intent.number, state=UNDONE)
