"""Finds the other copies of a mail's words: those that open as it does, and those in its thread."""

from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import records
from loomtui.store.db import Db

_MOST = 25  # of each sort, latest first


def put(db: Db, id: str, opening: bytes) -> None:
    db.run("INSERT OR REPLACE INTO mail_openings VALUES (?, ?)", IdKind.RECORD.number(id), opening)


def opening_with(db: Db, opening: bytes) -> list[Record]:
    alike = f"SELECT record FROM mail_openings WHERE opening = ? ORDER BY record DESC LIMIT {_MOST}"
    return records.select(db, f"r.id IN ({alike}) AND NOT r.retired", opening)


def in_thread(db: Db, thread: str | None) -> list[Record]:
    return records.select(db, f"r.thread = ? AND NOT r.retired ORDER BY r.time DESC LIMIT {_MOST}", thread)


def quotations_near(db: Db, opening: bytes, thread: str | None) -> list[Record]:
    if not db.value("SELECT 1 FROM records INDEXED BY records_quoted WHERE kind = 'quoted'"):
        return []
    alike = f"SELECT record FROM mail_openings WHERE opening = ? ORDER BY record DESC LIMIT {_MOST}"
    near = f"SELECT id FROM records INDEXED BY records_quoted WHERE kind = 'quoted' AND thread = ? LIMIT {_MOST}"
    either = f"SELECT * FROM ({alike}) UNION SELECT * FROM ({near})"
    return records.select(db, f"r.id IN ({either}) AND +r.kind = 'quoted' AND NOT r.retired", opening, thread)
