"""Drafts and plans, each with all its versions. A subject is a card's id or a claim's."""

from collections.abc import Iterable

from loomtui.domain.cards import Version
from loomtui.domain.ids import IdKind
from loomtui.domain.text import storable
from loomtui.store.db import Db

INSTRUCTION = "your instruction"  # the author of a line on how to write the next version. It is never the draft.


def _owner(subject: str) -> tuple[str, int]:
    return (
        ("card", IdKind.CARD.number(subject)) if IdKind.CARD.owns(subject) else ("claim", IdKind.CLAIM.number(subject))
    )


def add(db: Db, subject: str, text: str, author: str, evidence: Iterable[str] = ()) -> None:
    column, number = _owner(subject)
    cited = " ".join(dict.fromkeys(evidence))
    db.insert("versions", **{column: number}, author=author, time=db.now, text=storable(text), evidence=cited)


def of(db: Db, subject: str) -> list[Version]:
    """Oldest first."""
    column, number = _owner(subject)
    rows = db.stream(f"SELECT text, author, time, evidence FROM versions WHERE {column} = ? ORDER BY id", number)
    return [Version(n, r[0], r[1], db.time(r[2]), tuple(r[3].split())) for n, r in enumerate(rows, 1)]


def drop_last(db: Db, subject: str, author: str) -> None:
    """This author's last version, and any that were made from it since."""
    column, number = _owner(subject)
    last = f"SELECT max(id) FROM versions WHERE {column} = ?1 AND author = ?2"
    db.run(f"DELETE FROM versions WHERE {column} = ?1 AND id >= ({last})", number, author)
