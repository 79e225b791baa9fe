"""The records that curation has yet to look at."""

from collections.abc import Iterable
from datetime import datetime

from loomtui.domain.claims import Claim
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import claims, meta, records
from loomtui.store.db import EACH, Db

_CURSOR = "curation.cursor"
# Nothing that a model wrote or a tool returned: either may repeat what was recalled, and memory would feed on itself.
_FIRST_HAND = """NOT r.retired AND r.layer != 'summaries' AND r.voice != 'inference'
                 AND r.kind NOT IN ('statement', 'tool', 'quoted')
                 AND NOT coalesce(r.details ->> '$.mail.bulk', 0)"""
_WAITING = """FROM uncurated u JOIN records r ON r.id = u.record JOIN sources s ON s.id = r.source
              WHERE u.failure IS NULL AND NOT r.retired AND NOT (?1 AND s.local_only)"""


def has_arrivals(db: Db) -> bool:
    return bool(db.value("SELECT 1 FROM records WHERE id > ?", meta.get(db, _CURSOR, 0)))


def take_arrivals(db: Db, limit: int) -> list[tuple[str, str, bool]]:
    """Queue the next new records for a model. Gives each one's id, its text, and whether it has fields of its own."""
    first = meta.get(db, _CURSOR, 0)
    last = db.value("SELECT max(id) FROM (SELECT id FROM records WHERE id > ? ORDER BY id LIMIT ?)", first, limit)
    if last is None:
        return []
    meta.put(db, _CURSOR, last)
    arrivals = f"FROM records r WHERE r.id > ? AND r.id <= ? AND {_FIRST_HAND}"
    db.run(
        f"""INSERT OR IGNORE INTO uncurated (record, time)
            SELECT id, coalesce(time, learned) {arrivals} AND r.kind NOT IN ('event', 'row')""",
        *(first, last),
    )
    fielded = "coalesce(details -> '$.event', details -> '$.meta.front_matter') IS NOT NULL"
    rows = db.stream(f"SELECT id, text, {fielded} {arrivals} ORDER BY id", first, last)
    return [(IdKind.RECORD.of(number), text, bool(has_fields)) for number, text, has_fields in rows]


def put_back_from(db: Db, id: str) -> None:
    """This record and those after it are arrivals again."""
    meta.put(db, _CURSOR, IdKind.RECORD.number(id) - 1)


def count_waiting(db: Db, remote: bool = False) -> int:
    return int(db.value(f"SELECT count(*) {_WAITING}", remote))


def any_waiting(db: Db, remote: bool) -> bool:
    return bool(db.value(f"SELECT 1 {_WAITING}", remote))


def next_waiting(db: Db, remote: bool, limit: int) -> list[Record]:
    """The newest record that no process has taken, then those before it in its thread or source."""
    free = f"{_WAITING} AND u.taken_until <= ?2"
    newest = db.row(f"SELECT r.source, r.thread {free} ORDER BY u.time DESC, u.record DESC LIMIT 1", remote, db.now)
    if newest is None:
        return []
    source, thread = newest
    together = "r.thread = ?3" if thread else "r.source = ?3 AND r.thread IS NULL"
    numbers = db.column(
        f"SELECT r.id {free} AND {together} ORDER BY +u.time DESC, r.id DESC LIMIT ?4",
        *(remote, db.now, thread or source, limit),
    )
    ids = [IdKind.RECORD.of(number) for number in numbers]
    found = records.many(db, ids)
    return [found[id] for id in ids]


def said_before(db: Db, record: Record, remote: bool, limit: int) -> list[Record]:
    """The messages of its thread that lead up to `record`, oldest first."""
    return records.select(
        db,
        f"""r.thread = ?1 AND r.time <= ?2 AND (r.time < ?2 OR r.id < ?3) AND {_FIRST_HAND}
            AND NOT (?4 AND s.local_only) ORDER BY r.time DESC, r.id DESC LIMIT ?5""",
        *(record.thread, record.time, IdKind.RECORD.number(record.id), remote, limit),
    )[::-1]


def take(db: Db, ids: Iterable[str], until: datetime | None) -> None:
    """Keep other processes off these records until then. None gives them back."""
    db.run(f"UPDATE uncurated SET taken_until = ? WHERE record IN {EACH}", until or 0, records.numbers(ids))


def finish(db: Db, ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM uncurated WHERE record IN {EACH}", records.numbers(ids))


def fail(db: Db, ids: Iterable[str], reason: str) -> None:
    db.run(f"UPDATE uncurated SET failure = ? WHERE record IN {EACH}", reason, records.numbers(ids))


def failures(db: Db) -> dict[str, int]:
    """How many records failed for each reason."""
    return dict(db.rows("SELECT failure, count(*) FROM uncurated WHERE failure IS NOT NULL GROUP BY failure"))


def retry(db: Db) -> int:
    return db.run("UPDATE uncurated SET failure = NULL, taken_until = 0 WHERE failure IS NOT NULL")


def latest_claims(db: Db, limit: int) -> list[Claim]:
    """Those that hold, hypotheses first."""
    return claims.select(db, "status IN ('active', 'disputed') ORDER BY basis != 'hypothesis', id DESC LIMIT ?", limit)
