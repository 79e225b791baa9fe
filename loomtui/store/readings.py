"""Readings, the queue of records that lack one, and what each did to the claims."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from loomtui.domain.claims import Claim
from loomtui.domain.ids import IdKind
from loomtui.domain.readings import BUILT_IN, Act, Needs, Origin, Reading
from loomtui.domain.records import Record
from loomtui.store import claims, records
from loomtui.store.db import EACH, Db, from_json, to_json

MADE = "made"
_UNREAD = """FROM unread u CROSS JOIN records ON id = record WHERE u.time >= coalesce(?1, -1e18)
             AND (?1 IS NULL OR kind = 'mail' OR voice = 'user' AND layer = 'knowledge')"""
_record, _claim = IdKind.RECORD.number, IdKind.CLAIM.number


class Lesson(NamedTuple):
    """The user's word on what a mail needs."""

    needs: Needs
    time: datetime


def select(db: Db, where: str, *values: object) -> list[Reading]:
    """For other modules of `store/`."""
    columns = "record, reader, acts, needs, why, stakes, at_stake, origin, for_me"
    return [
        Reading(
            record=IdKind.RECORD.of(row[0]),
            reader=row[1],
            acts=from_json(row[2], tuple[Act, ...]),
            needs=Needs(row[3]),
            why=row[4],
            stakes=row[5],
            at_stake=row[6],
            origin=Origin(row[7]),
            for_me=bool(row[8]),
        )
        for row in db.rows(f"SELECT {columns} FROM readings WHERE {where}", *values)
    ]


def get(db: Db, record: str) -> Reading | None:
    return many(db, [record]).get(record)


def many(db: Db, ids: Iterable[str]) -> dict[str, Reading]:
    """By record. One that has not been read yet is left out."""
    return {reading.record: reading for reading in select(db, f"record IN {EACH}", records.numbers(ids))}


def put(db: Db, reading: Reading, written: datetime) -> None:
    db.run("DELETE FROM readings WHERE record = ?", _record(reading.record))
    db.insert(
        "readings",
        record=_record(reading.record),
        time=written,
        reader=reading.reader,
        needs=reading.needs,
        why=reading.why,
        stakes=reading.stakes,
        at_stake=reading.at_stake,
        origin=reading.origin,
        for_me=reading.for_me,
        acts=to_json([replace(act, statement=None) for act in reading.acts]),
        last_claim=last_claim(db),
    )
    dequeue(db, [reading.record])


def last_claim(db: Db) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM claims"))


def next_unread(db: Db, limit: int, since: datetime | None = None) -> list[Record]:
    """The most recent first. With `since`, only the mail and the user's own notes from then on."""
    newest = f"SELECT record {_UNREAD} ORDER BY u.time DESC, record DESC LIMIT ?2"
    return records.select(db, f"r.id IN ({newest}) ORDER BY coalesce(r.time, r.learned) DESC, r.id DESC", since, limit)


def count_unread(db: Db, since: datetime | None = None) -> int:
    return int(db.value(f"SELECT count(*) {_UNREAD}", since) if since else db.value("SELECT count(*) FROM unread"))


def dequeue(db: Db, ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM unread WHERE record IN {EACH}", records.numbers(ids))


def add_effect(db: Db, record: str, claim: str, effect: str) -> None:
    db.run("INSERT OR REPLACE INTO effects VALUES (?, ?, ?)", _record(record), _claim(claim), effect)


def effects_of(db: Db, record: str) -> dict[str, str]:
    """By claim."""
    rows = db.stream("SELECT claim, effect FROM effects WHERE record = ?", _record(record))
    return {IdKind.CLAIM.of(claim): effect for claim, effect in rows}


def settlers(db: Db, claim: str) -> dict[str, str]:
    """The records that settled it, each with its outcome."""
    rows = db.stream("SELECT record, effect FROM effects WHERE claim = ? AND effect != ?", _claim(claim), MADE)
    return {IdKind.RECORD.of(record): effect for record, effect in rows}


def made_from(db: Db, ids: Iterable[str]) -> list[Claim]:
    """The claims, of any status, that the readings of these records made."""
    made = f"SELECT claim FROM effects WHERE record IN {EACH} AND effect = ?"
    return claims.select(db, f"id IN ({made}) ORDER BY id", records.numbers(ids), MADE)


def drop_effect(db: Db, record: str, claim: str) -> None:
    db.run("DELETE FROM effects WHERE record = ? AND claim = ?", _record(record), _claim(claim))


def add_doubt(db: Db, claim: str, record: str, quote: str, reason: str, *, settles: bool) -> bool:
    """False if this record has raised a doubt on this claim before."""
    values = (_claim(claim), _record(record), quote, settles, reason)
    return bool(db.run("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?, ?, ?)", *values))


def drop_open_doubts(db: Db, record: str) -> None:
    """Those that the user has ruled on stay, so that they are not raised again."""
    still_open = "reason = (SELECT review_reason FROM claims WHERE id = claim)"
    db.run(f"DELETE FROM doubts WHERE record = ? AND {still_open}", _record(record))


def hand_over(db: Db, old: str, new: str) -> None:
    """What later records did to one claim now holds for another."""
    numbers = (_claim(new), _claim(old))
    db.run("UPDATE OR IGNORE effects SET claim = ? WHERE claim = ? AND effect != ?", *numbers, MADE)
    db.run("UPDATE OR IGNORE doubts SET claim = ? WHERE claim = ?", *numbers)
    db.run("UPDATE OR IGNORE links SET target = ?1 WHERE target = ?2 AND claim != ?1", *numbers)
    db.run("UPDATE claims SET overruled_by = ? WHERE overruled_by = ?", *numbers)


def open_commitments(db: Db) -> list[Claim]:
    """Oldest first."""
    return claims.select(db, "owed IS NOT NULL AND status IN ('active', 'disputed') ORDER BY valid_from, id")


def between(db: Db, start: datetime, end: datetime) -> list[tuple[Record, Reading]]:
    """The mail of a period that has been read, oldest first."""
    return _with_records(db, "r.kind = 'mail' AND r.time BETWEEN ? AND ?", start, end)


def _with_records(db: Db, where: str, *values: object) -> list[tuple[Record, Reading]]:
    found = records.select(db, f"{where} AND NOT r.retired ORDER BY coalesce(r.time, r.learned), r.id", *values)
    read = many(db, [record.id for record in found])
    return [(record, read[record.id]) for record in found if record.id in read]


def to_match(db: Db, since: datetime | None, limit: int) -> list[tuple[Record, Reading]]:
    """The readings that have not been compared with the claims, and all those since a time. Oldest first.

    Mail counts whatever it says, since any reply answers. Other records count only if they have an act.
    """
    fresh = "SELECT record FROM readings WHERE NOT matched UNION SELECT record FROM readings WHERE time >= ?"
    wanted = f"""SELECT record FROM readings JOIN records ON id = record
                 WHERE record IN ({fresh}) AND origin IN ('person', 'notice') AND (kind = 'mail' OR acts != '[]')
                 ORDER BY readings.time DESC LIMIT ?"""
    return _with_records(db, f"r.id IN ({wanted})", since, limit)


def unmatched(db: Db) -> list[str]:
    return [IdKind.RECORD.of(number) for number in db.column("SELECT record FROM readings WHERE NOT matched")]


def set_matched(db: Db, ids: Iterable[str]) -> None:
    db.run(f"UPDATE readings SET matched = 1 WHERE record IN {EACH}", records.numbers(ids))


def claims_seen(db: Db, ids: Iterable[str]) -> dict[str, int]:
    """For each of these records that a model read, the number of the newest claim that it could have been shown."""
    query = f"SELECT record, last_claim FROM readings WHERE record IN {EACH} AND reader != ?"
    return {IdKind.RECORD.of(record): last for record, last in db.stream(query, records.numbers(ids), BUILT_IN)}


def teach(db: Db, record: str, needs: Needs | None) -> None:
    """None takes the lesson back."""
    db.run("DELETE FROM lessons WHERE record = ?", _record(record))
    if needs:
        db.insert("lessons", record=_record(record), needs=needs, time=db.now)


def lessons(db: Db, limit: int = -1) -> dict[str, Lesson]:
    """By record, the latest first."""
    rows = db.stream("SELECT record, needs, time FROM lessons ORDER BY time DESC, record DESC LIMIT ?", limit)
    return {IdKind.RECORD.of(record): Lesson(Needs(needs), db.time(float(at))) for record, needs, at in rows}


def latest_openings(db: Db) -> list[str]:
    """How the latest mails begin."""
    return db.column("SELECT substr(text, 1, 600) FROM records WHERE kind = 'mail' ORDER BY time DESC LIMIT 200")
