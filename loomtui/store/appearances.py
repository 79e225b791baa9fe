"""Which people are in which mails and events."""

from collections.abc import Iterable
from datetime import datetime

from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import index, meta, records
from loomtui.store.db import Db

_READ_THROUGH = "people.read_through"


def unread(db: Db, limit: int) -> list[Record]:
    """The next mails and events in which nobody has been looked for yet."""
    where = "r.id > ? AND +r.kind IN ('mail', 'event') ORDER BY r.id LIMIT ?"
    return records.select(db, where, meta.get(db, _READ_THROUGH, 0), limit)


def mark_read(db: Db, through: str) -> None:
    meta.put(db, _READ_THROUGH, IdKind.RECORD.number(through))


def add(db: Db, record: str, people: Iterable[str]) -> None:
    rows = ((IdKind.RECORD.number(record), IdKind.ENTITY.number(person)) for person in people)
    db.run_many("INSERT OR IGNORE INTO appearances VALUES (?, ?)", rows)


def last_contacts(db: Db) -> dict[str, datetime]:
    """When each person last wrote, was written to, or was met."""
    rows = db.stream(
        "SELECT entity, max(time) FROM appearances JOIN items ON id = record WHERE time <= ? GROUP BY entity", db.now
    )
    return {IdKind.ENTITY.of(number): db.time(float(time)) for number, time in rows}


def latest(db: Db, person: str, kind: str, limit: int) -> list[Record]:
    """Their mails or their past events, newest first."""
    numbers = """SELECT record FROM appearances JOIN items ON id = record
                 WHERE entity = ? AND kind = ? AND (kind = 'mail' OR time <= ?) ORDER BY time DESC LIMIT ?"""
    where = f"r.id IN ({numbers}) ORDER BY r.time DESC, r.id DESC"
    return records.select(db, where, IdKind.ENTITY.number(person), kind, db.now, limit)


def coming_events(db: Db, person: str) -> list[Record]:
    where = """r.id IN (SELECT record FROM appearances JOIN items ON id = record
                        WHERE entity = ? AND kind = 'event' AND time > ? ORDER BY time LIMIT 60)"""
    return records.select(db, where, IdKind.ENTITY.number(person), db.now)


def contact_cards(db: Db, person: str) -> list[Record]:
    where = "r.id IN (SELECT record FROM contacts WHERE entity = ?) AND NOT r.retired"
    return records.select(db, where, IdKind.ENTITY.number(person))


def notes_naming(db: Db, phrases: Iterable[str], limit: int) -> list[Record]:
    """The latest passages of notes and documents that hold one of these phrases, or have it in their heading."""
    match = " OR ".join(map(index.phrase, phrases))
    numbers = """SELECT i.id FROM words CROSS JOIN items i
                 WHERE words MATCH ? AND i.id = words.rowid AND i.layer = 'knowledge' AND i.kind = 'passage'
                   AND i.author IS NULL ORDER BY i.time DESC LIMIT ?"""
    where = f"r.id IN ({numbers}) ORDER BY coalesce(r.time, r.learned) DESC, r.id"
    return records.select(db, where, match, limit) if match else []
