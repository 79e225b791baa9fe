"""Finds the person of a contact card. For use inside a write.

A card joins whoever has one of its addresses, unless their own card bears another name: a family may share an address.
A name alone is enough only where no address says otherwise.
"""

from loomtui.domain.entities import Entity, is_short_for
from loomtui.domain.records import Record
from loomtui.domain.text import folded
from loomtui.store import appearances, contacts, entities, records
from loomtui.store.db import Db


def file_card(db: Db, card: str, names: list[str]) -> None:
    """The first of `names` is the person's name, and the rest are their other names and addresses."""
    known = _by_address(db, names) or _by_name(db, names)
    if known and known.name.lower() in known.addresses:
        entities.rename(db, known, names[0])
    _give(db, card, names, known.id if known else entities.add(db, "person", names[0]))


def follow_edits(db: Db, gone: list[str], new: list[str]) -> None:
    """A card whose name or address was edited stays with its person.

    Only at the end of its file is it clear that the old card has gone, and that the new one is not someone else's.
    """
    left, arrived = contacts.known_only_by(db, gone), contacts.known_only_by(db, new)
    before = {mark: left[card.id] for card in records.many(db, left).values() for mark in _marks(card)}
    taken: set[str] = set()
    for card in records.many(db, arrived).values():
        person = next((before[mark] for mark in _marks(card) if mark in before), None)
        if person and taken.isdisjoint({person, arrived[card.id]}):
            taken |= {person, arrived[card.id]}
            entities.merge(db, arrived[card.id], person)
            entities.rename(db, entities.get(db, person), _names_on(card)[0])


def _marks(card: Record) -> list[str]:
    name, *others = map(folded, _names_on(card))
    return [*(other for other in others if "@" in other), name]


def _by_address(db: Db, names: list[str]) -> Entity | None:
    holders = [one for name in names if "@" in name and (one := entities.named(db, name, "person"))]
    for holder in holders:
        cards = appearances.contact_cards(db, holder.id)
        if not cards or any(_alike(names, _names_on(card)) for card in cards):
            return holder
    for holder in holders:
        if _alike(names, [holder.name]):  # Their mail came first, and then the card of one who shares the address.
            for card in appearances.contact_cards(db, holder.id):
                _move_out(db, card, holder, names)
            return holder
    return None


def _by_name(db: Db, names: list[str]) -> Entity | None:
    namesake = entities.named(db, names[0], "person")
    return None if namesake and namesake.addresses and any("@" in name for name in names) else namesake


def _move_out(db: Db, card: Record, holder: Entity, staying: list[str]) -> None:
    names, kept = _names_on(card), set(map(folded, [holder.name, *staying]))
    for name in names:
        if folded(name) not in kept:
            entities.drop_alias(db, holder.id, name)
    _give(db, card.id, names, entities.add(db, "person", names[0]))


def _give(db: Db, card: str, names: list[str], person: str) -> None:
    for name in filter(folded, names):
        entities.add_alias(db, person, "person", name)
    contacts.put(db, card, person)


def _names_on(card: Record) -> list[str]:
    return list(card.meta.get("person") or [card.title or ""])


def _alike(names: list[str], others: list[str]) -> bool:
    """Whether one's name is a name of the other, or part of it, in any order. A bare address fits anyone."""
    if "@" in names[0] or "@" in others[0]:
        return True
    pairs = [*((names[0], other) for other in others), *((name, others[0]) for name in names)]
    return any(is_short_for(one, other) or is_short_for(other, one) for one, other in pairs)
