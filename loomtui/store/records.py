"""Records of the raw, summaries and knowledge layers."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from loomtui.domain.ids import IdKind
from loomtui.domain.records import Entry, Event, Layer, Mail, Record, Request, Voice
from loomtui.store import index
from loomtui.store.db import EACH, Db, Row, from_json, to_json

_MOST_COPIES = 20
_SELECT = """SELECT r.id, s.name, s.local_only, r.layer, r.kind, r.voice, r.source_id, r.thread, r.author, r.time,
                    r.learned, r.retired, r.title, r.place, r.text, r.details
             FROM records r JOIN sources s ON s.id = r.source"""


class _Details(msgspec.Struct, omit_defaults=True):
    mail: Mail | None = None
    event: Event | None = None
    request: Request | None = None
    meta: dict[str, Any] = msgspec.field(default_factory=dict)


class Copy(NamedTuple):
    """A stored record with a given fingerprint."""

    id: str
    source: str
    retired: bool
    voice: Voice


def _record(db: Db, row: Row) -> Record:
    details = from_json(row[15], _Details) if row[15] else _Details()
    return Record(
        id=IdKind.RECORD.of(row[0]),
        source=row[1],
        local_only=bool(row[2]),
        layer=Layer(row[3]),
        kind=row[4],
        voice=Voice(row[5]),
        source_id=row[6],
        thread=row[7],
        author=row[8],
        time=db.time(row[9]),
        learned=db.time(row[10]),
        retired=bool(row[11]),
        title=row[12],
        place=row[13],
        text=row[14],
        mail=details.mail,
        event=details.event,
        request=details.request,
        meta=details.meta,
    )


def select(db: Db, where: str, *values: object) -> list[Record]:
    """For other modules of `store/`. `where` may name the record as `r` and its source as `s`."""
    return [_record(db, row) for row in db.stream(f"{_SELECT} WHERE {where}", *values)]


def numbers(ids: Iterable[str]) -> str:
    return to_json([IdKind.RECORD.number(id) for id in ids])


def get(db: Db, id: str) -> Record:
    if found := select(db, "r.id = ?", IdKind.RECORD.number(id)):
        return found[0]
    raise IdKind.RECORD.missing(id)


def many(db: Db, ids: Iterable[str]) -> dict[str, Record]:
    return {record.id: record for record in select(db, f"r.id IN {EACH}", numbers(ids))}


def in_thread(db: Db, thread: str) -> list[Record]:
    return select(db, "r.thread = ? AND NOT r.retired AND r.layer != 'summaries' ORDER BY r.time, r.id", thread)


def carried_by(db: Db, mail: Record) -> list[Record]:
    """The mails that are forwarded in its body, from the top down. "0" is the character after "/"."""
    where = "r.thread = ?1 AND +r.source_id BETWEEN ?2 AND ?2 || '0' AND NOT r.retired ORDER BY r.id"
    return select(db, where, mail.thread, f"{mail.source_id}/forwarded")


def after(db: Db, number: int, limit: int) -> list[Record]:
    """The next records in order of arrival, for whoever keeps a cursor."""
    return select(db, "r.id > ? AND NOT r.retired ORDER BY r.id LIMIT ?", number, limit)


def _details(entry: Entry) -> str | None:
    details = to_json(_Details(entry.mail, entry.event, entry.request, entry.meta))
    return None if details == "{}" else details


def insert(db: Db, source: int, fingerprint: bytes, entry: Entry) -> str:
    """The caller indexes it, best together with the rest of its batch."""
    number = db.insert(
        "records",
        source=source,
        fingerprint=fingerprint,
        layer=entry.layer.value,
        kind=entry.kind,
        voice=entry.voice.value,
        source_id=entry.source_id,
        thread=entry.thread,
        author=entry.author,
        time=entry.time,
        learned=db.now,
        title=entry.title,
        place=entry.place,
        text=entry.text,
        details=_details(entry),
    )
    return IdKind.RECORD.of(number)


def relabel(db: Db, id: str, entry: Entry) -> bool:
    """Take over all that surrounds an unchanged passage, such as its heading. Returns whether anything differed."""
    columns = "(source_id, thread, author, time, title, place, details, retired)"
    return bool(
        db.run(
            f"UPDATE records SET {columns} = (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0) "
            f"WHERE id = ?8 AND {columns} IS NOT (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0)",
            *(entry.source_id, entry.thread, entry.author, entry.time, entry.title, entry.place, _details(entry)),
            IdKind.RECORD.number(id),
        )
    )


def set_details(db: Db, id: str, entry: Entry) -> None:
    db.update("records", IdKind.RECORD.number(id), details=_details(entry), voice=entry.voice.value)


def copies(db: Db, fingerprint: bytes, source: int | None = None) -> list[Copy]:
    """Latest first. Without a source, only those in the latest few sources: a template's text is in thousands."""
    rows = db.rows(
        f"""SELECT r.id, s.name, r.retired, r.voice FROM records r INDEXED BY records_fingerprint
            JOIN sources s ON s.id = r.source WHERE r.fingerprint = ?1 AND {"r.source = ?2" if source else "?2 IS NULL"}
            ORDER BY r.source DESC, r.id DESC LIMIT {_MOST_COPIES}""",
        *(fingerprint, source),
    )
    rows.sort(reverse=True)
    return [Copy(IdKind.RECORD.of(row[0]), row[1], bool(row[2]), Voice(row[3])) for row in rows]


def versions(db: Db, source: int, entry: Entry, *, retired: bool = False) -> list[str]:
    """The records that have this entry's id and thread in its source."""
    found = db.column(
        "SELECT id FROM records INDEXED BY records_source "
        "WHERE source = ? AND source_id = ? AND thread IS ? AND retired = ?",
        *(source, entry.source_id, entry.thread, retired),
    )
    return [IdKind.RECORD.of(number) for number in found]


def of_source(db: Db, source: int, layer: Layer | None = None) -> list[str]:
    """With a layer, only the records of that layer that are not retired."""
    found = db.column(
        "SELECT id FROM records WHERE source = ?1 AND (?2 IS NULL OR layer = ?2 AND NOT retired)", source, layer
    )
    return [IdKind.RECORD.of(number) for number in found]


def of_mail(db: Db, source: int, message_id: str) -> list[str]:
    """A mail, and what it quotes, forwards and attaches. "0" is the character after "/"."""
    found = db.column(
        "SELECT id FROM records WHERE source = ?1 AND source_id BETWEEN ?2 AND ?2 || '0' AND NOT retired",
        *(source, message_id),
    )
    return [IdKind.RECORD.of(number) for number in found]


def raw_through(db: Db, source: int, last: int) -> Iterator[Record]:
    where = "r.source = ? AND +r.id <= ? AND r.layer = 'raw' AND NOT r.retired"
    return (_record(db, row) for row in db.stream(f"{_SELECT} WHERE {where}", source, last))


def coming_events(db: Db, source: int) -> list[str]:
    found = db.column(
        "SELECT id FROM records WHERE source = ? AND +kind = 'event' AND time >= ? AND NOT retired", source, db.now
    )
    return [IdKind.RECORD.of(number) for number in found]


def set_retired(db: Db, ids: list[str], retired: bool) -> None:
    db.run(f"UPDATE records SET retired = ? WHERE id IN {EACH}", retired, numbers(ids))
    index.put(db, ids)


def delete(db: Db, ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM records WHERE id IN {EACH}", numbers(ids))


def cover(db: Db, summary: str, ids: Iterable[str]) -> None:
    number = IdKind.RECORD.number
    db.run_many("INSERT OR IGNORE INTO covers VALUES (?, ?)", ((number(summary), number(id)) for id in ids))


def covered_by(db: Db, summary: str) -> list[str]:
    found = db.column("SELECT record FROM covers WHERE summary = ?", IdKind.RECORD.number(summary))
    return [IdKind.RECORD.of(number) for number in found]


def summaries_of(db: Db, ids: Iterable[str]) -> list[str]:
    """Every summary that covers one of these, directly or through another summary."""
    found = db.column(
        f"""WITH RECURSIVE above(id) AS (
                SELECT summary FROM covers WHERE record IN {EACH}
                UNION SELECT summary FROM covers JOIN above ON record = above.id)
            SELECT id FROM above""",
        numbers(ids),
    )
    return [IdKind.RECORD.of(number) for number in found]


def buried(db: Db, fingerprint: bytes) -> bool:
    return bool(db.value("SELECT 1 FROM tombstones WHERE fingerprint = ?", fingerprint))


def any_buried(db: Db) -> bool:
    return bool(db.value("SELECT 1 FROM tombstones"))


def bury(db: Db, fingerprints: Iterable[bytes]) -> None:
    db.run_many("INSERT OR IGNORE INTO tombstones VALUES (?)", ((fingerprint,) for fingerprint in fingerprints))
