"""The ids behind the memory browser's lists. Rows are fetched only as they come into view."""

import re
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.claims import Kind
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Layer, Record
from loomtui.store import index
from loomtui.store.db import Db, to_json

_MOST_MATCHES = 2000


@dataclass(frozen=True, slots=True)
class Filter:
    words: str = ""
    kind: str | None = None
    author: str | None = None
    source: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def ids(db: Db, layer: Layer, wanted: Filter, *, current_only: bool = False) -> list[str]:
    """Best match first if there are words. Otherwise newest first, and claims by kind before that."""
    claims = layer is Layer.INTERPRETATION
    tables = "items i JOIN claims c ON c.id = -i.id" if claims else "items i"
    holder = (
        "(SELECT r.source FROM quotes JOIN records r ON r.id = record WHERE claim = c.id)" if claims else "i.source"
    )
    tests: dict[str, object] = {
        "i.layer = ?": layer.value,
        "i.kind = lower(?)": wanted.kind,
        "instr(lower(i.author), lower(?))": wanted.author,
        f"{holder} IN (SELECT id FROM sources WHERE instr(lower(name), lower(?)) OR 's' || id = ?)": wanted.source,
        "i.time >= ?": wanted.since,
        "i.time <= ?": wanted.until,
        "(i.kind != 'event' OR i.id IN (SELECT value FROM json_each(?)))": _one_date_each(db, layer, wanted),
        "? AND c.status IN ('active', 'disputed')": (claims and current_only) or None,
    }
    used = {test: value for test, value in tests.items() if value is not None}
    where = " AND ".join(test.replace("?", f"?{number}") for number, test in enumerate(used, 1))
    letter, last = IdKind.CLAIM if claims else IdKind.RECORD, f"?{len(used) + 1}"

    def listed(query: str, *more: object) -> list[str]:
        # One string, split once, is far quicker than a hundred thousand rows.
        joined = db.value(f"SELECT group_concat('{letter}' || abs(id), ' ') FROM ({query})", *used.values(), *more)
        return str(joined or "").split()

    if words := re.findall(r"\w+", wanted.words)[:12]:
        query = f"""SELECT i.id FROM words CROSS JOIN {tables}
                    WHERE i.id = words.rowid AND {where} AND words MATCH {last} ORDER BY rank LIMIT {_MOST_MATCHES}"""
        # The index holds stems, and a half-typed word such as "meeti" is longer than its stem.
        for typed in (words[-1], words[-1][: max(4, len(words[-1]) - 3)]):
            match = " ".join(map(index.phrase, [*words[:-1], typed])) + ("*" if len(typed) > 1 else "")
            if found := listed(query, match):
                return found
        return []
    if claims:
        order = f"nullif(instr({last}, json_quote(i.kind)), 0) NULLS LAST, i.time DESC, i.id"
        return listed(f"SELECT i.id FROM {tables} WHERE {where} ORDER BY {order}", to_json(list(Kind)))
    reading_order = "ASC" if layer is Layer.KNOWLEDGE else "DESC"
    # An event that is still to come stands where it arrived, or the list would open on next year.
    arrived = f"iif(i.kind = 'event' AND i.time > {last}, (SELECT learned FROM records WHERE id = i.id), i.time)"
    return listed(f"SELECT i.id FROM {tables} WHERE {where} ORDER BY {arrived} DESC, i.id {reading_order}", db.now)


def _one_date_each(db: Db, layer: Layer, wanted: Filter) -> str | None:
    """The records that stand for events. A series is listed once, by its next date or else its last."""
    if layer is not Layer.RAW:
        return None
    nearest = """SELECT id, min(iif(time < ?1, 1e10 - time, time - ?1)) FROM records
                 WHERE kind = 'event' AND NOT retired AND time >= coalesce(?2, time) AND time <= coalesce(?3, time)
                 GROUP BY source, coalesce(thread, id)"""
    return to_json(db.column(nearest, db.now, wanted.since, wanted.until))


def neighbours(db: Db, record: Record) -> tuple[str | None, str | None]:
    """The records just before and after this one, in its thread or document."""
    number = IdKind.RECORD.number(record.id)
    if record.thread and record.time and record.layer is Layer.RAW:
        among, place = "thread = ?2 AND layer = 'raw' AND (time, id) {} (?3, ?1)", "time {0}, id {0}"
        values: tuple[object, ...] = (number, record.thread, record.time)
    else:
        among, place = "source = (SELECT source FROM records WHERE id = ?1) AND id {} ?1", "id {0}"
        values = (number,)
    before, after = (
        db.value(
            f"SELECT id FROM records WHERE NOT retired AND {among.format(sign)} ORDER BY {place.format(way)} LIMIT 1",
            *values,
        )
        for sign, way in (("<", "DESC"), (">", "ASC"))
    )
    return before and IdKind.RECORD.of(before), after and IdKind.RECORD.of(after)
