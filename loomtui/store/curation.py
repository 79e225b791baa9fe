"""The records that curation has yet to look at."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import NamedTuple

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
              WHERE u.failure IS NULL AND NOT r.retired AND NOT (?1 AND s.local_only)
              AND u.time >= coalesce(?2, -1e18) AND NOT (?3 AND r.time IS NULL)"""
_OPEN = "status IN ('active', 'disputed', 'proposed')"


@dataclass(frozen=True, slots=True)
class Queue:
    """The part of the queue that one model is to read."""

    remote: bool = False
    since: datetime | None = None
    dated: bool = False  # only records with a time of their own, since the others seem new whenever they are brought in


class Waiting(NamedTuple):
    record: Record
    read_to: int
    alone: bool


class Size(NamedTuple):
    records: int
    mails: int
    characters: int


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
    fielded = (
        "coalesce(details -> '$.event', details -> '$.meta.front_matter', details -> '$.meta.keywords') IS NOT NULL"
    )
    rows = db.stream(f"SELECT id, text, {fielded} {arrivals} ORDER BY id", first, last)
    return [(IdKind.RECORD.of(number), text, bool(has_fields)) for number, text, has_fields in rows]


def put_back_from(db: Db, id: str) -> None:
    """This record and those after it are arrivals again."""
    meta.put(db, _CURSOR, IdKind.RECORD.number(id) - 1)


def count_waiting(db: Db, queue: Queue, most: int = -1) -> int:
    return int(db.value(f"SELECT count(*) FROM (SELECT 1 {_WAITING} LIMIT ?4)", *astuple(queue), most))


def size(db: Db, queue: Queue) -> Size:
    sums = "count(*), total(r.kind = 'mail'), total(length(r.text) - u.read_to)"
    return Size(*map(int, db.rows(f"SELECT {sums} {_WAITING}", *astuple(queue))[0]))


def next_waiting(db: Db, queue: Queue, limit: int) -> list[Waiting]:
    """The oldest records that no process has taken."""
    rows = db.rows(
        f"SELECT r.id, u.read_to, u.alone {_WAITING} AND u.taken_until <= ?4 ORDER BY u.time, u.record LIMIT ?5",
        *(*astuple(queue), db.now, limit),
    )
    found = records.many(db, [IdKind.RECORD.of(row[0]) for row in rows])
    return [Waiting(found[IdKind.RECORD.of(number)], read_to, bool(alone)) for number, read_to, alone in rows]


def said_before(db: Db, record: Record, limit: int) -> list[Record]:
    """The messages of its thread that lead up to `record`, oldest first."""
    earlier = "r.time <= ?2 AND (r.time < ?2 OR r.id < ?3)" if record.time else "r.time IS ?2 AND r.id < ?3"
    return records.select(
        db,
        f"r.thread = ?1 AND {earlier} AND {_FIRST_HAND} ORDER BY r.time DESC, r.id DESC LIMIT ?4",
        *(record.thread, record.time, IdKind.RECORD.number(record.id), limit),
    )[::-1]


def advance(db: Db, id: str, read_to: int) -> None:
    db.run("UPDATE uncurated SET read_to = ? WHERE record = ?", read_to, IdKind.RECORD.number(id))


def read_alone(db: Db, ids: Iterable[str]) -> None:
    db.run(f"UPDATE uncurated SET alone = 1 WHERE record IN {EACH}", records.numbers(ids))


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


def claims_of_threads(db: Db, ids: Iterable[str]) -> list[Claim]:
    """The open claims that quote these records or others in their threads, the latest first."""
    quoting = """SELECT claim FROM quotes WHERE record IN (
                     SELECT value FROM json_each(?1) UNION
                     SELECT id FROM records WHERE thread IN (
                         SELECT thread FROM records WHERE id IN (SELECT value FROM json_each(?1))))"""
    return claims.select(db, f"+{_OPEN} AND id IN ({quoting}) ORDER BY id DESC LIMIT 40", records.numbers(ids))


def steering_claims(db: Db, limit: int) -> list[Claim]:
    """What a record may change without sharing a word with it: goals and hypotheses, decisions, then topics."""
    wanted = """kind IN ('goal', 'constraint', 'decision', 'task') OR basis = 'hypothesis'
                OR (about IS NOT NULL AND topic NOT LIKE 'calendar/%')"""
    order = "kind != 'goal' AND basis != 'hypothesis', kind != 'decision', about IS NULL, voice != 'user', id DESC"
    return claims.select(db, f"{_OPEN} AND ({wanted}) ORDER BY {order} LIMIT ?", limit)


def latest_claims(db: Db, limit: int) -> list[Claim]:
    return claims.select(
        db, f"+{_OPEN} AND owed IS NULL AND topic NOT LIKE 'calendar/%' ORDER BY id DESC LIMIT ?", limit
    )
