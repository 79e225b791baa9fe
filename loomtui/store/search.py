"""What recall reads. A term reaches FTS5 only as a quoted phrase, so no text is ever query syntax."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loomtui.store import index
from loomtui.store.db import EACH, Db, Row, from_json, to_json

# The items that may not go to a remote model: records of such a source, and claims that quote one.
# CROSS JOIN keeps the few sources as the outer loop.
LOCAL_ONLY = """SELECT r.id FROM sources s CROSS JOIN records r ON r.source = s.id WHERE s.local_only
                UNION ALL SELECT -q.claim FROM sources s CROSS JOIN records r ON r.source = s.id
                CROSS JOIN quotes q ON q.record = r.id WHERE s.local_only"""
_ITEMS = """SELECT id, time, length, coalesce(source, 0), layer, kind, coalesce(author, ''), coalesce(thread, '')
            FROM items"""
_OPENING = 1500  # characters


class Term(NamedTuple):
    text: str
    prefix: bool = False
    other_forms: tuple[str, ...] = ()

    @property
    def forms(self) -> tuple[str, ...]:
        return self.text, *self.other_forms

    @property
    def expression(self) -> str:
        return " OR ".join([index.phrase(self.text) + "*" * self.prefix, *map(index.phrase, self.other_forms)])


class Glimpse(NamedTuple):
    """Enough of an item to rank it."""

    opening: str
    generated: bool  # a model wrote it from memory
    status: str | None  # of a claim


def last_change(db: Db) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM item_changes"))


def changed_since(db: Db, change: int) -> list[int] | None:
    """The items that were added, changed or removed. None if the log no longer reaches back that far."""
    if (db.value("SELECT min(id) FROM item_changes") or 0) > change + 1:
        return None
    return db.column("SELECT DISTINCT item FROM item_changes WHERE id > ?", change)


def items(db: Db, only: Sequence[int]) -> Iterable[Row]:
    """Rows of id, time, length, source, layer, kind, author and thread."""
    return db.stream(f"{_ITEMS} WHERE id IN {EACH}", to_json(only))


def items_after(db: Db, item: int, limit: int) -> Iterable[Row]:
    return db.stream(f"{_ITEMS} WHERE id > ? ORDER BY id LIMIT ?", item, limit)


def holding(db: Db, term: Term) -> list[int]:
    return from_json(db.value("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", term.expression), list)


def bm25(db: Db, terms: Sequence[Term], among: Sequence[int]) -> dict[int, float]:
    """Higher is better. The `+` makes it one pass over the index instead of one for each item."""
    rows = db.stream(
        f"SELECT rowid, -bm25(words, 1, 1.5, 0.5) FROM words WHERE words MATCH ? AND +rowid IN {EACH}",
        " OR ".join(term.expression for term in terms),
        to_json(among),
    )
    return dict(rows)


def glimpses(db: Db, wanted: Sequence[int]) -> dict[int, Glimpse]:
    rows = db.stream(
        f"""SELECT value, substr(coalesce(r.text, c.text, ''), 1, {_OPENING}), r.voice IS 'inference', c.status
            FROM json_each(?) LEFT JOIN records r ON r.id = value LEFT JOIN claims c ON c.id = -value""",
        to_json(wanted),
    )
    return {row[0]: Glimpse(row[1], bool(row[2]), row[3]) for row in rows}


def local_only(db: Db) -> list[int]:
    return db.column(LOCAL_ONLY)


def sources_like(db: Db, name: str) -> list[int]:
    """The source with this id or name; failing that, all whose name holds it."""
    exact = db.column("SELECT id FROM sources WHERE name = ?1 OR 's' || id = ?1", name)
    return exact or db.column("SELECT id FROM sources WHERE instr(lower(name), lower(?))", name)


def claims_from(db: Db, sources: Sequence[int]) -> list[int]:
    return db.column(
        f"SELECT -claim FROM quotes WHERE record IN (SELECT id FROM records WHERE source IN {EACH})", to_json(sources)
    )
