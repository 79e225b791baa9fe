"""Which person each contact card is of."""

from collections.abc import Iterable

from loomtui.domain.ids import IdKind
from loomtui.store import records
from loomtui.store.db import EACH, Db


def put(db: Db, card: str, person: str) -> None:
    db.run("INSERT OR REPLACE INTO contacts VALUES (?, ?)", IdKind.RECORD.number(card), IdKind.ENTITY.number(person))


def known_only_by(db: Db, cards: Iterable[str]) -> dict[str, str]:
    """Those of these cards whose person has none but these, each with that person."""
    numbers = records.numbers(cards)
    rows = db.stream(
        f"""SELECT record, entity FROM contacts WHERE record IN {EACH} AND entity NOT IN (
                SELECT entity FROM contacts JOIN records r ON r.id = record
                WHERE NOT r.retired AND record NOT IN {EACH})""",
        *(numbers, numbers),
    )
    return {IdKind.RECORD.of(card): IdKind.ENTITY.of(person) for card, person in rows}
