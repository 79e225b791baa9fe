"""Removes the last traces of forgotten text: copies in other tables, index remains and the write-ahead log."""

import re
from collections.abc import Iterable

from loomtui.domain.ids import IdKind
from loomtui.store import records
from loomtui.store.db import EACH, Db, to_json

_OPENING_WORDS = 8
_WORD = re.compile(r"\w+")


class Traces:
    """Recognises, in time linear in a text's length, whether it names or quotes something forgotten."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._openings: dict[int, set[tuple[str, ...]]] = {}
        self._short: set[tuple[str, ...]] = set()

    def add(self, id: str, text: str) -> None:
        self._ids.add(id)
        opening = tuple(_words(text[:2000])[:_OPENING_WORDS])
        if len(opening) >= 3 or len("".join(opening)) >= 12:
            self._openings.setdefault(len(opening), set()).add(opening)
        elif opening:
            self._short.add(opening)  # "ok" is in everything, so only a text that is nothing else counts

    def found_in(self, text: str) -> bool:
        words = _words(text)
        if not self._ids.isdisjoint(words) or tuple(words) in self._short:
            return True
        return any(
            not openings.isdisjoint(zip(*(words[start:] for start in range(length)), strict=False))
            for length, openings in self._openings.items()
        )


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"\\[nrt]", " ", text).casefold())  # The text may be JSON.


def scrub(db: Db, traces: Traces) -> int:
    """Blank every copy in the columns that `erasable` lists. Returns how many there were."""
    copies = 0
    for table, column, replacement in db.rows("SELECT table_name, column_name, replacement FROM erasable"):
        rows = db.stream(f'SELECT rowid, "{column}" FROM "{table}" WHERE "{column}" IS NOT NULL')
        hit = to_json([rowid for rowid, text in rows if traces.found_in(str(text))])
        if replacement is None:
            copies += db.run(f'DELETE FROM "{table}" WHERE rowid IN {EACH}', hit)
        else:
            copies += db.run(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid IN {EACH}', replacement, hit)
    return copies


def echoes(db: Db, traces: Traces) -> list[str]:
    """Replies and tool results that were written from the forgotten text."""
    rows = db.stream("SELECT id, text FROM records WHERE kind IN ('turn', 'tool') AND voice != 'user'")
    return [IdKind.RECORD.of(number) for number, text in rows if traces.found_in(text)]


def drop_quoted_mail(db: Db, threads: Iterable[str], traces: Traces) -> None:
    """Later mail in a thread carries the earlier mail below its own text."""
    rows = db.rows(
        f"SELECT id, details ->> '$.mail.quoted' FROM records WHERE thread IN {EACH}", to_json(list(threads))
    )
    hit = [number for number, quoted in rows if quoted and traces.found_in(quoted)]
    db.run(f"UPDATE records SET details = json_set(details, '$.mail.quoted', '') WHERE id IN {EACH}", to_json(hit))


def fingerprints(db: Db, ids: Iterable[str]) -> list[bytes]:
    return db.column(f"SELECT fingerprint FROM records WHERE id IN {EACH}", records.numbers(ids))


def compact_index(db: Db) -> None:
    """Deleting from the full-text index only marks a row. Its words go when the index is merged."""
    db.run("INSERT INTO words (words) VALUES ('optimize')")


def empty_log(db: Db) -> bool:
    """Whether the write-ahead log could be emptied. A long reader in another process can prevent it."""
    patience = db.value("PRAGMA busy_timeout")
    db.run("PRAGMA busy_timeout = 10000")
    try:
        return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.run(f"PRAGMA busy_timeout = {int(patience)}")
