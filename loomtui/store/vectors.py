"""Embeddings, compared and quantised by sqlite-vec. A long record's row holds one for each passage, end to end.

They sit in plain tables, not in `vec0`: a `vec0` query decrypts every vector, where recall reads a few hundred.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from loomtui.store import meta
from loomtui.store.db import EACH, Db, to_json
from loomtui.store.search import LOCAL_ONLY

_SPACE = "vectors.space"


@dataclass(frozen=True, slots=True)
class Space:
    """The model that made every stored vector."""

    model: str
    dimensions: int
    baseline: float  # the cosine that it gives to texts that have nothing in common

    @property
    def width(self) -> int:
        """The bytes in one stored vector, which is padded to fill whole bytes of its sketch."""
        return self.dimensions + -self.dimensions % 8


def space(db: Db) -> Space | None:
    stored = meta.get(db, _SPACE)
    return msgspec.convert(stored, Space) if stored else None


def adopt(db: Db, new: Space) -> Space:
    """Drop the vectors of any other model, and queue everything for this one."""
    old = space(db)
    if old and (old.model, old.dimensions) == (new.model, new.dimensions):
        return old
    db.run("DELETE FROM vectors")
    db.run("DELETE FROM sketches")
    db.run("INSERT OR IGNORE INTO unembedded SELECT id FROM items")
    meta.put(db, _SPACE, new)
    return new


def count_stored(db: Db) -> int:
    return int(db.value("SELECT count(*) FROM sketches"))


def _waiting(remote: bool) -> str:
    return f"unembedded WHERE item NOT IN ({LOCAL_ONLY})" if remote else "unembedded"


def count_waiting(db: Db, remote: bool) -> int:
    """`remote` leaves out what may not be sent to a remote model."""
    return int(db.value(f"SELECT count(*) FROM {_waiting(remote)}"))


def next_waiting(db: Db, remote: bool, limit: int, characters: int) -> dict[int, tuple[str, str]]:
    """The headings and texts to embed next: claims, then the records that arrived last."""
    first = db.column(f"SELECT item FROM (SELECT item FROM {_waiting(remote)}) WHERE item < 0 LIMIT ?", limit)
    first = first or db.column(f"SELECT item FROM {_waiting(remote)} ORDER BY item DESC LIMIT ?", limit)
    rows = db.stream(
        """SELECT value, concat_ws(char(10), r.title, r.place), coalesce(c.text, substr(r.text, 1, ?), '')
            FROM json_each(?) LEFT JOIN records r ON r.id = value LEFT JOIN claims c ON c.id = -value""",
        *(characters, to_json(first)),
    )
    return {item: (heading, text) for item, heading, text in rows}


def put(db: Db, made_in: Space, rows: Iterable[tuple[int, bytes]]) -> int | None:
    """Returns how many were still wanted, or None if another process has changed the model meanwhile."""
    if space(db) != made_in:
        return None
    wanted = [row for row in rows if db.run("DELETE FROM unembedded WHERE item = ?", row[0])]
    db.run_many("INSERT OR REPLACE INTO vectors VALUES (?, ?)", wanted)
    db.run_many("INSERT OR REPLACE INTO sketches VALUES (?, vec_quantize_binary(vec_int8(?)))", wanted)
    return len(wanted)


def sketches(db: Db, items: Sequence[int]) -> Iterable[tuple[int, bytes]]:
    return db.stream(f"SELECT item, bits FROM sketches WHERE item IN {EACH}", to_json(items))


def sketches_between(db: Db, first: int, last: int) -> Iterable[tuple[int, bytes]]:
    return db.stream("SELECT item, bits FROM sketches WHERE item BETWEEN ? AND ?", first, last)


def of_items(db: Db, items: Sequence[int]) -> list[tuple[int, bytes]]:
    return db.rows(f"SELECT item, vector FROM vectors WHERE item IN {EACH}", to_json(items))


def cosine_between(db: Db, one: int, other: int, width: int) -> float | None:
    """Between their first passages."""
    cosine: float | None = db.value(
        """SELECT 1 - vec_distance_cosine(vec_int8(substr(a.vector, 1, ?3)), vec_int8(substr(b.vector, 1, ?3)))
           FROM vectors a, vectors b WHERE a.item = ?1 AND b.item = ?2""",
        *(one, other, width),
    )
    return cosine
