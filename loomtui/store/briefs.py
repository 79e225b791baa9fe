"""The latest briefs."""

from collections.abc import Iterable

from loomtui.domain.reports import Brief
from loomtui.domain.text import storable
from loomtui.store.db import EACH, Db, to_json

_KEPT = 100


def add(db: Db, name: str, text: str, replaces: Iterable[str] = ()) -> None:
    """Earlier ones of its own name, and of the names that it `replaces`, are no longer news."""
    db.run(f"UPDATE briefs SET read = 1 WHERE name IN {EACH}", to_json([name, *replaces]))
    number = db.insert("briefs", name=name, time=db.now, text=storable(text))
    db.run("DELETE FROM briefs WHERE id <= ?", number - _KEPT)


def latest(db: Db, *, unread: bool = False) -> list[Brief]:
    rows = db.stream("SELECT id, name, time, text, read FROM briefs WHERE NOT (read AND ?) ORDER BY id DESC", unread)
    return [Brief(row[0], row[1], db.time(row[2]), row[3], bool(row[4])) for row in rows]


def mark_read(db: Db, number: int) -> None:
    db.update("briefs", number, read=True)
