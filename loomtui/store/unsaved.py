"""Edits of a card's draft that the user has not saved.

Each is a row of `versions` with no owner, so `forget` reaches it and no approval can ever send it.
"""

from collections.abc import Iterable

from loomtui.domain.text import storable
from loomtui.store.db import Db

_OWNERLESS = "card IS NULL AND claim IS NULL"  # `author` then holds the card's id


def every(db: Db) -> dict[str, str]:
    return {row[0]: row[1] for row in db.rows(f"SELECT author, text FROM versions WHERE {_OWNERLESS}")}


def put(db: Db, card: str, text: str | None, evidence: Iterable[str] = ()) -> None:
    db.run(f"DELETE FROM versions WHERE {_OWNERLESS} AND author = ?", card)
    if text is not None:
        db.insert("versions", author=card, time=db.now, text=storable(text), evidence=" ".join(evidence))
