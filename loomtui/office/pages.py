"""What a person's page and a meeting's page hold. For use inside a read."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain import threads
from loomtui.domain.agenda import Appointment
from loomtui.domain.claims import CURRENT, Claim, Kind
from loomtui.domain.entities import Entity
from loomtui.domain.letters import ADDRESS
from loomtui.domain.owed import Debt
from loomtui.domain.records import BY_MAIL, Record, Voice
from loomtui.domain.text import folded, holds_words, one_line
from loomtui.memory import agenda
from loomtui.memory.reading.owed import debts
from loomtui.store import appearances, claims, entities, records
from loomtui.store.db import Db

_THREADS = 6
_NOTE_LINES = 8
_GUESTS = 25  # of a meeting, who are looked up
_SHORTEST_NAME = 3
_LIST_MARK = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?")
_TICKED = re.compile(r"^\s*[-*+]\s+\[[^ ]\]")
_EVENT_FIELDS = ("When: ", "Where: ", "With: ", BY_MAIL)


@dataclass(frozen=True, slots=True)
class Thread:
    id: str  # of its latest mail with them
    subject: str
    author: str | None
    time: datetime
    mine: bool  # the user wrote last
    opening: str


@dataclass(frozen=True, slots=True)
class NoteLine:
    id: str  # of its passage
    text: str
    note: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Dealings:
    """What stands between the user and some people."""

    to_raise: list[Claim]  # the user's own open tasks and notes that bear on them
    owed: list[Debt]
    threads: list[Thread]
    notes: list[NoteLine]


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonPage:
    entity: Entity
    addresses: list[str]
    details: list[str]  # from their contact card
    next_meeting: Appointment | None
    last_meeting: Appointment | None
    dealings: Dealings
    timeline: list[Claim]  # every claim on them, earliest first


@dataclass(frozen=True, slots=True)
class Guest:
    name: str
    address: str
    answer: str  # "organiser", or their answer, such as "accepted"
    id: str | None  # of their page


@dataclass(frozen=True, slots=True, kw_only=True)
class MeetingPage:
    event: Appointment
    clashes: list[Appointment]
    guests: list[Guest]
    description: str
    dealings: Dealings


def person(db: Db, name: str) -> PersonPage:
    entity = entities.get(db, name)
    coming = agenda.standing(db, appearances.coming_events(db, entity.id))
    past = agenda.standing(db, appearances.latest(db, entity.id, "event", 10))
    card_lines = [line for card in appearances.contact_cards(db, entity.id) for line in card.text.split("\n")[1:]]
    # One that they share with someone else is only on their card.
    on_cards = [line.removeprefix("Email: ").lower() for line in card_lines if line.startswith("Email: ")]
    return PersonPage(
        entity=entity,
        addresses=list(dict.fromkeys([*entity.addresses, *filter(ADDRESS.fullmatch, on_cards)])),
        details=[line for line in card_lines if not line.startswith("Email: ")],
        next_meeting=next((one for one in coming if one.start > db.now), None),
        last_meeting=next((one for one in reversed(past) if one.start <= db.now), None),
        dealings=_dealings(db, [entity]),
        timeline=entities.claims_on(db, entity.id),
    )


def meeting(db: Db, id: str, is_mine: Callable[[str], bool]) -> MeetingPage:
    event = agenda.get(db, id)
    record = records.get(db, event.id)
    answers = dict(record.event.attendees) if record.event else {}
    if event.organizer:
        answers = {event.organizer: ""} | answers | {event.organizer: "organiser"}
    guests: list[Guest] = []
    people: list[Entity] = []
    for address, answer in answers.items():
        if is_mine(address):
            continue
        known = entities.named(db, address, "person") if len(guests) < _GUESTS else None
        guests.append(Guest(known.name if known else address, address, answer, known.id if known else None))
        people += [known] if known and answer != "declined" else []
    lines = [line for line in record.text.split("\n")[1:] if not line.startswith(_EVENT_FIELDS)]
    return MeetingPage(
        event=event,
        clashes=agenda.standing(db, records.many(db, event.clashes).values()),
        guests=guests,
        description="\n".join(lines).strip(),
        dealings=_dealings(db, people if guests else _named_in(db, event.title), event.title),
    )


def _named_in(db: Db, title: str) -> list[Entity]:
    """An event such as "Lunch with Bea" has no guest list."""
    everyone = [entity for entity in entities.every(db) if entity.kind == "person"]
    shared = _shared_first_names(everyone)
    return [entity for entity in everyone if _mentions(title, _names(entity, shared))]


def _dealings(db: Db, people: Sequence[Entity], title: str = "") -> Dealings:
    shared = _shared_first_names(entity for entity in entities.every(db) if entity.kind == "person")
    names = [name for entity in people for name in _names(entity, shared)]
    phrases = [*names, title] if len(title) >= _SHORTEST_NAME else names
    addresses = {address for entity in people for address in entity.addresses}
    about_them = {claim.id for entity in people for claim in entities.claims_on(db, entity.id)}
    known_as = set(map(folded, names))

    def is_theirs(debt: Debt) -> bool:
        if debt.address:
            return debt.address in addresses
        return debt.id in about_them or folded(debt.person) in known_as or _mentions(debt.text, names)

    to_raise = [
        claim
        for claim in claims.having(db, CURRENT, [Kind.TASK, Kind.NOTE])
        if claim.voice is Voice.USER and (claim.id in about_them or _mentions(claim.text, phrases))
    ]
    return Dealings(
        to_raise=to_raise,
        owed=list(filter(is_theirs, debts(db))),
        threads=_threads(record for entity in people for record in appearances.latest(db, entity.id, "mail", 60)),
        notes=_note_lines(db, phrases, to_raise),
    )


def _names(entity: Entity, shared: set[str]) -> list[str]:
    """What notes may call them. A first name counts only where nobody else has it."""
    names = [name for name in (entity.name, *entity.aliases) if "@" not in name]
    first = _first_name(entity)
    if first and first not in shared:
        names.append(first)
    return [name for name in dict.fromkeys(names) if len(name) >= _SHORTEST_NAME or name.istitle()]


def _first_name(entity: Entity) -> str:
    return threads.first_name(entity.name) if " " in entity.name else ""


def _shared_first_names(people: Iterable[Entity]) -> set[str]:
    holders: dict[str, set[str]] = {}
    for entity in people:
        holders.setdefault(_first_name(entity), set()).add(entity.name)
    return {first for first, names in holders.items() if len(names) > 1}


def _mentions(text: str, phrases: Iterable[str]) -> bool:
    """A single word must match in case too, so that Will and Mark are not found in every sentence."""
    said = folded(text)
    return any(holds_words(said, folded(phrase)) for phrase in phrases if " " in phrase or phrase in text)


def _threads(mails: Iterable[Record]) -> list[Thread]:
    latest: dict[str, Record] = {}
    for record in sorted(mails, key=lambda record: record.when, reverse=True):
        latest.setdefault(record.thread or record.id, record)
    return [
        Thread(one.id, one.title or "(no subject)", one.author, one.when, one.voice is Voice.USER, one_line(one.text))
        for one in list(latest.values())[:_THREADS]
    ]


def _note_lines(db: Db, phrases: list[str], shown: list[Claim]) -> list[NoteLine]:
    """The lines that name them, and all of a note or section that is named after them."""
    found: dict[str, NoteLine] = {}
    quoted = [folded(quote.quote) for claim in shown for quote in claim.sources]
    for passage in appearances.notes_naming(db, phrases, 30):
        all_of_it = _mentions(f"{passage.title or ''} {passage.place or ''}", phrases)
        for line in passage.text.split("\n"):
            text = _LIST_MARK.sub("", line).replace("[[", "").replace("]]", "").strip()
            if (
                not text
                or line.startswith("#")
                or _TICKED.match(line)
                or any(quote in folded(line) for quote in quoted)
            ):
                continue
            if all_of_it or _mentions(text, phrases):
                found.setdefault(text, NoteLine(passage.id, one_line(text, 300), passage.title or ""))
    return list(found.values())[:_NOTE_LINES]
