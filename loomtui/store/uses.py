"""How often each item was recalled and whether it is pinned, with all else that its retention score needs."""

from collections.abc import Sequence
from typing import NamedTuple

from loomtui.store.db import EACH, Db, to_json


class Use(NamedTuple):
    kind: str
    status: str | None  # of a claim
    own: bool  # the user said it
    quoted: bool  # a claim rests on this record
    since: float  # when it was said, or last recalled
    count: int  # type: ignore[assignment]
    pinned: bool


def of(db: Db, items: Sequence[int]) -> dict[int, Use]:
    rows = db.stream(
        """SELECT value, coalesce(r.kind, c.kind), c.status, coalesce(r.voice, c.voice) = 'user',
                  EXISTS (SELECT 1 FROM quotes WHERE record = value),
                  max(coalesce(r.time, r.learned, c.valid_from), coalesce(u.last, -1e12)),
                  coalesce(u.count, 0), coalesce(u.pinned, 0)
           FROM json_each(?) LEFT JOIN records r ON r.id = value LEFT JOIN claims c ON c.id = -value
                LEFT JOIN uses u ON u.item = value
           WHERE coalesce(r.id, c.id) IS NOT NULL""",
        to_json(items),
    )
    return {r[0]: Use(r[1], r[2], bool(r[3]), bool(r[4]), r[5], r[6], bool(r[7])) for r in rows}


def touch(db: Db, items: Sequence[int]) -> None:
    """Counts once an hour, so that asking the same thing again does not make it look important."""
    db.run(
        f"""INSERT INTO uses (item, count, last) SELECT id, 1, ?1 FROM items WHERE id IN {EACH.replace("?", "?2")}
            ON CONFLICT DO UPDATE SET count = count + 1, last = ?1 WHERE last IS NULL OR last <= ?1 - 3600""",
        db.now,
        to_json(items),
    )


def pin(db: Db, item: int, pinned: bool) -> None:
    db.run("INSERT INTO uses (item, pinned) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET pinned = ?2", item, pinned)


def pinned(db: Db) -> list[int]:
    return db.column("SELECT item FROM uses WHERE pinned")
