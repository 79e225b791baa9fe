"""Finds the people that a query names among the authors in memory."""

from dataclasses import dataclass

import numpy as np

from loomtui.domain.letters import ADDRESS
from loomtui.memory.recall.catalog import Catalog, Mask, Values
from loomtui.memory.recall.query import Query, name_words, plain
from loomtui.store import correspondents, entities, search
from loomtui.store.db import Db

_MENTION = 0.7  # how much being talked about counts, beside having written it
_LATER_NAME = 0.75  # "What did Ana tell Ben?" is mostly about what Ana said
_ADDRESSEE = 0.5  # and "What did I promise Ben?" is even less about what Ben said
_ASKER = 0.5  # "When do I fly?" may well be answered by the airline
_SHORTEST_NICKNAME = 3


@dataclass(frozen=True, slots=True)
class Name:
    word: str
    authors: list[int]


def names_in(db: Db, catalog: Catalog, query: Query) -> list[Name]:
    names = []
    for word in query.words:
        if word.isdigit() or not (authors := _authors_called(db, catalog, word)):
            continue
        # "support" is a name only if Support wrote more than others use the word.
        if word[0].isupper() or _mentions(db, catalog, word).sum() <= 2 * np.isin(catalog.author, authors).sum():
            names.append(Name(word, authors))
    return names


def involvement(db: Db, catalog: Catalog, names: list[Name], query: Query) -> Values:
    """From 0 to 1 for each item: a named person wrote it, or others spoke of them in their absence.

    "I" names the user. What they wrote to or about another named person counts most. So does that person's contact
    card, while anyone else's gets -1.
    """
    values = np.zeros(len(catalog), np.float32)
    mine = _by_asker(catalog, query.asker) if query.asker else None
    for position, name in enumerate(_joined(names)):
        wrote = np.isin(catalog.author, name.authors)
        present = np.zeros(len(catalog), np.bool_)
        present[catalog.around(np.flatnonzero(wrote))] = True
        mentioned = _mentions(db, catalog, name.word)
        share = _LATER_NAME if position else 1
        if mine is not None and (to_them := mine & (present | mentioned)).any():
            values[to_them], share = 1, _ADDRESSEE
        for rows, value in ((wrote, share), (mentioned & ~present, share * _MENTION)):
            values[rows] = values[rows].clip(min=value)
    if names:
        cards = catalog.labelled(catalog.kind, ["contact"])
        values[cards] = np.where(values[cards] > 0, 1, -1)
    if mine is not None and not names:
        values[mine] = _ASKER
    return values


def _by_asker(catalog: Catalog, known_as: tuple[str, ...]) -> Mask:
    """Exports of chats with an assistant call them "user"."""
    name, *addresses = known_as
    with_word = [set(catalog.authors_by_word.get(word, ())) for word in name_words(name)]
    authors = set.intersection(*with_word) if with_word else set()
    authors.update(catalog.authors.get(label, -1) for label in (*addresses, "user", "User"))
    return np.isin(catalog.author, sorted(authors))


def written_by(db: Db, catalog: Catalog, name: str) -> Mask:
    """By anyone whose name holds `name`, or by that person under any of their names and addresses."""
    name = name.strip()
    wanted, words = plain(name), _in_any_order(name)
    person, is_address = entities.named(db, name, "person"), bool(ADDRESS.fullmatch(name))
    mails = correspondents.mail_from(db, {name.lower(), *(person.addresses if person else ())})
    holding = [n for author, n in catalog.authors.items() if wanted in plain(author) or words == _in_any_order(author)]
    signed = [catalog.authors[author] for author in set(mails.values()) if author and author in catalog.authors]
    by_other_name = np.isin(catalog.author, signed + _aliases(db, catalog, name))
    if is_address:  # A namesake's mail is not theirs.
        by_other_name &= ~catalog.labelled(catalog.kind, ["mail"])
    return np.isin(catalog.author, holding) | by_other_name | catalog.mask_of(list(mails))


def _in_any_order(name: str) -> frozenset[str]:
    """The same for "Chen, Maya" as for "Maya Chen"."""
    return frozenset(plain(name).replace(",", " ").split())


def _authors_called(db: Db, catalog: Catalog, word: str) -> list[int]:
    wanted = plain(word)
    if found := catalog.authors_by_word.get(wanted, []) + _aliases(db, catalog, word):
        return found
    if word.istitle() and len(word) >= _SHORTEST_NICKNAME:  # "Mel" for Melanie, if nobody else could be meant
        longer = [numbers for name, numbers in catalog.authors_by_word.items() if name.startswith(wanted)]
        if len(longer) == 1:
            return longer[0]
    return []


def _aliases(db: Db, catalog: Catalog, name: str) -> list[int]:
    if not (person := entities.named(db, name, "person")):
        return []
    known = {_in_any_order(alias) for alias in (person.name, *person.aliases)}
    return [number for author, number in catalog.authors.items() if _in_any_order(author) in known]


def _joined(names: list[Name]) -> list[Name]:
    """A first name and a surname are one person."""
    people: list[Name] = []
    for name in names:
        if people and (both := sorted(set(people[-1].authors) & set(name.authors))):
            people[-1] = Name(people[-1].word, both)
        else:
            people.append(name)
    return people


def _mentions(db: Db, catalog: Catalog, word: str) -> Mask:
    mask = np.zeros(len(catalog), np.bool_)
    mask[catalog.holding(db, search.Term(word))] = True
    return mask
