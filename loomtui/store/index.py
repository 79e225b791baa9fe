"""Keeps `items` and the full-text index `words` in step with records and claims."""

import re
import unicodedata
from collections.abc import Iterable

from loomtui.domain.ids import IdKind
from loomtui.store.db import EACH, Db, to_json

# Chinese, Japanese and Korean text has no reliable spaces, so each character is indexed as a word and
# searched as a phrase. That finds words of any length, which neither `unicode61` nor `trigram` does alone.
UNSPACED = re.compile("[\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]")

# Letters that people type without their stroke or ligature, though Unicode gives them no accent to take off.
_TYPED_AS = {"ł": "l", "ø": "o", "ß": "ss", "đ": "d", "æ": "ae", "œ": "oe", "þ": "th", "ı": "i"}
_STROKED = re.compile("[łŁøØßẞđĐæÆœŒþÞı]")

_RECORDS = """SELECT id, layer, kind, coalesce(time, learned), source, author, thread,
                     text, concat_ws(' ', title, place) FROM records WHERE NOT retired"""
_CLAIMS = "SELECT -id, 'interpretation', kind, valid_from, NULL, author, NULL, text, about FROM claims WHERE true"


def item_of(id: str) -> int:
    return -IdKind.CLAIM.number(id) if IdKind.CLAIM.owns(id) else IdKind.RECORD.number(id)


def id_of(item: int) -> str:
    return IdKind.CLAIM.of(-item) if item < 0 else IdKind.RECORD.of(item)


def indexable(text: str | None) -> str:
    if not text or text.isascii():
        return text or ""
    return UNSPACED.sub(r" \g<0> ", unstroked(unicodedata.normalize("NFKC", text)))


def unstroked(text: str) -> str:
    return _STROKED.sub(lambda letter: _TYPED_AS[letter[0].lower()], text)


def phrase(text: str) -> str:
    """`text` as an FTS5 phrase, in which nothing is query syntax."""
    return '"' + " ".join(re.findall(r"\w+", indexable(text))) + '"'


def put(db: Db, ids: Iterable[str]) -> None:
    """Index these records and claims, afresh if they already are."""
    items = [item_of(id) for id in ids]
    db.run(f"DELETE FROM items WHERE id IN {EACH}", to_json(items))
    if records := [item for item in items if item > 0]:
        _insert(db, f"{_RECORDS} AND id IN {EACH}", to_json(records))
    if claims := [-item for item in items if item < 0]:
        _insert(db, f"{_CLAIMS} AND id IN {EACH}", to_json(claims))


def _insert(db: Db, query: str, *values: object) -> None:
    rows = db.rows(query, *values)
    db.run_many(
        """INSERT OR IGNORE INTO items (id, layer, kind, time, source, author, thread, length)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        ((*row[:7], len(row[7].encode())) for row in rows),
    )
    db.run_many(
        "INSERT INTO words (rowid, text, title, author) VALUES (?, ?, ?, ?)",
        ((row[0], indexable(row[7]), indexable(row[8]), indexable(row[5])) for row in rows),
    )


def strays(db: Db) -> int:
    """How many things are indexed but not stored, or stored but not indexed."""
    stored = set(db.column("SELECT id FROM records WHERE NOT retired UNION ALL SELECT -id FROM claims"))
    listed, worded = set(db.column("SELECT id FROM items")), set(db.column("SELECT rowid FROM words"))
    return len((stored ^ listed) | (stored ^ worded))


def rebuild(db: Db) -> int:
    """Index everything again from the records and claims, which are only read. Vectors that are there stay."""
    db.run("DELETE FROM items WHERE id NOT IN (SELECT id FROM records WHERE NOT retired UNION SELECT -id FROM claims)")
    db.run("INSERT INTO words (words) VALUES ('delete-all')")
    for table, query in (("records", _RECORDS), ("claims", _CLAIMS)):
        for start in range(0, (db.value(f"SELECT max(id) FROM {table}") or 0) + 1, 2000):
            _insert(db, f"{query} AND id BETWEEN ? AND ?", start, start + 1999)
    db.run("REINDEX")
    return int(db.value("SELECT count(*) FROM items"))
