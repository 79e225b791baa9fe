"""Which days, weeks and months of which conversations have a digest, or need one."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.ids import IdKind
from loomtui.store import meta
from loomtui.store.db import Db

_CURSOR = "digests.cursor"
_OPENING = 1200  # characters
# A model's replies are left out: they repeat what was recalled.
_SAID = """r.layer = 'raw' AND NOT r.retired AND r.voice != 'inference'
           AND r.kind NOT IN ('statement', 'tool', 'event', 'row')"""


@dataclass(frozen=True, slots=True)
class Slot:
    """One period of one thread, or of a source's records that have no thread."""

    number: int
    source: int
    thread: str
    period: str
    start: datetime
    finish: datetime
    stale: int
    material: bytes | None
    record: str | None


@dataclass(frozen=True, slots=True)
class Said:
    id: str
    time: datetime
    author: str | None
    title: str | None
    opening: str
    source: str
    local_only: bool


def has_arrivals(db: Db) -> bool:
    return bool(db.value("SELECT 1 FROM records WHERE id > ? AND layer = 'raw'", meta.get(db, _CURSOR, 0)))


def take_arrivals(db: Db, limit: int) -> list[tuple[int, str, datetime]]:
    """The source, thread and time of the next new records."""
    rows = db.rows(
        f"""SELECT id, iif(thread != '', 0, source), coalesce(thread, ''), iif({_SAID}, time, NULL)
            FROM records r WHERE id > ? ORDER BY id LIMIT ?""",
        *(meta.get(db, _CURSOR, 0), limit),
    )
    if rows:
        meta.put(db, _CURSOR, rows[-1][0])
    return [(source, thread, db.time(time)) for _, source, thread, time in rows if time is not None]


def mark_stale(db: Db, slots: Iterable[tuple[int, str, str, datetime, datetime]]) -> None:
    db.run_many(
        """INSERT INTO digests (source, thread, period, start, finish) VALUES (?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET stale = stale + 1""",
        slots,
    )


def due(db: Db, limit: int) -> list[Slot]:
    """Periods that are over and have changed, latest first."""
    rows = db.stream(
        """SELECT id, source, thread, period, start, finish, stale, material, record FROM digests
           WHERE stale AND finish <= ? ORDER BY finish DESC, id DESC LIMIT ?""",
        *(db.now, limit),
    )
    return [
        Slot(r[0], r[1], r[2], r[3], db.time(r[4]), db.time(r[5]), r[6], r[7], r[8] and IdKind.RECORD.of(r[8]))
        for r in rows
    ]


def said_in(db: Db, slot: Slot) -> list[Said]:
    rows = db.stream(
        f"""SELECT r.id, r.time, r.author, r.title, substr(r.text, 1, {_OPENING}), s.name, s.local_only
            FROM records r JOIN sources s ON s.id = r.source
            WHERE {"r.thread = ?" if slot.thread else "r.source = ? AND coalesce(r.thread, '') = ''"}
              AND r.time >= ? AND r.time < ? AND {_SAID} ORDER BY r.time, r.id""",
        *(slot.thread or slot.source, slot.start, slot.finish),
    )
    return [Said(IdKind.RECORD.of(r[0]), db.time(r[1]), r[2], r[3], r[4], r[5], bool(r[6])) for r in rows]


def unchanged(db: Db, slot: Slot) -> bool:
    """Whether no process has written or marked it since it was read."""
    return bool(db.value("SELECT stale = ? FROM digests WHERE id = ?", slot.stale, slot.number))


def settle(db: Db, slot: Slot, material: bytes, record: str | None) -> None:
    db.update("digests", slot.number, material=material, record=record and IdKind.RECORD.number(record))
    db.update("digests", slot.number, stale=0)


def drop(db: Db, slot: Slot) -> None:
    db.run("DELETE FROM digests WHERE id = ?", slot.number)
