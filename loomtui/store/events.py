"""Calendar events. Each date of an event is a record, and each change to it is another."""

from collections.abc import Iterable
from datetime import datetime

from loomtui.domain.records import Record
from loomtui.store import records
from loomtui.store.db import EACH, Db, to_json

_UID = "r.details ->> '$.event.uid'"
_SEQUENCE = "r.details ->> '$.event.sequence'"


def touching(db: Db, start: datetime, end: datetime) -> list[Record]:
    """The events that take up any of this span, by the word of any source."""
    where = """r.kind = 'event' AND r.time < ?2 AND NOT r.retired
               AND (r.time >= ?1 OR unixepoch(r.details ->> '$.event.end') > ?1)"""
    return records.select(db, where, start, end)


def versions(db: Db, dates: Iterable[Record]) -> list[Record]:
    """All that was ever said of these dates, or of their series as a whole, oldest first."""
    uids, names = set(), set()
    for record in dates:
        if record.event:
            uids.add(record.event.uid)
            names.add(record.source_id)
    where = f"{_UID} IN {EACH} AND +r.source_id IN {EACH} ORDER BY r.id"
    return records.select(db, where, to_json(list(uids)), to_json([*names, *uids]))


def of_series(db: Db, uid: str) -> list[Record]:
    return records.select(db, f"{_UID} = ? AND NOT r.retired ORDER BY r.time, r.id", uid)


def any_since(db: Db, time: datetime) -> bool:
    return bool(db.value("SELECT 1 FROM records WHERE kind = 'event' AND time >= ? AND NOT retired", time))


def first_read(db: Db, source: str) -> datetime:
    """When the first record came from a source that has some."""
    first = "SELECT min(r.id) FROM records r JOIN sources s ON s.id = r.source WHERE s.name = ?"
    learned: float = db.value(f"SELECT learned FROM records WHERE id = ({first})", source)
    return db.time(learned)


def history_of_series(db: Db, uid: str) -> list[Record]:
    """With the versions that were replaced, oldest first."""
    return records.select(db, f"{_UID} = ? AND r.details ->> '$.event.recurring' ORDER BY r.id", uid)


def was_revised(db: Db, uid: str) -> bool:
    """Whether its records have more than one sequence number."""
    return bool(db.value(f"SELECT count(DISTINCT {_SEQUENCE}) > 1 FROM records r WHERE {_UID} = ?", uid))


def changed_since(db: Db, time: datetime) -> list[Record]:
    """What has arrived since `time` about dates that were then still to come, of events that were known before."""
    where = f"""r.kind = 'event' AND r.time >= ?1 AND r.learned > ?1 AND NOT r.retired AND r.thread IN (
                    SELECT thread FROM records r WHERE kind = 'event' GROUP BY thread
                    HAVING max(retired) OR min({_SEQUENCE}) < max({_SEQUENCE}) OR min(source) < max(source))"""
    return records.select(db, where, time)
