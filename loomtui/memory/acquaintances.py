"""Finds people in mail and calendars. For use inside a write.

A person is known by their address. A name alone joins an address to someone only if they have none yet, since anyone
can put any name in a From line.
"""

import re
from collections.abc import Callable, Iterator

from loomtui.domain.letters import ADDRESS
from loomtui.domain.records import Event, Mail, Record
from loomtui.domain.text import one_line
from loomtui.domain.threads import is_unattended
from loomtui.store import appearances, entities
from loomtui.store.db import Db

_BATCH = 500  # records
_CROWD = 25  # Nobody knows all the guests of a larger meeting, or all who got a larger mail.
_GUEST_LINE = re.compile(r"^With: (.*)", re.MULTILINE)
_ROOM = re.compile(r"[@.]calendar\.google\.com$")


def read_some(db: Db, is_mine: Callable[[str], bool]) -> bool:
    """Reads the next mails and events. Returns whether there were any."""
    batch = appearances.unread(db, _BATCH)
    known: dict[tuple[str, str], str] = {}
    for record in batch:
        people = []
        for name, address in _people_in(record, is_mine):
            if is_mine(address) or not ADDRESS.fullmatch(address) or is_unattended(address) or _ROOM.search(address):
                continue
            if (name, address) not in known:
                known[name, address] = _person(db, one_line(name, 80).strip("\"' "), address)
            people.append(known[name, address])
        appearances.add(db, record.id, people)
    if batch:
        appearances.mark_read(db, batch[-1].id)
    return bool(batch)


def _people_in(record: Record, is_mine: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """Each as a name, which may be empty, and an address."""
    if record.mail and not record.mail.bulk:
        yield from _in_mail(record, record.mail, is_mine)
    elif record.event and not record.event.cancelled and record.event.response != "declined":
        yield from _in_event(record, record.event)


def _in_mail(record: Record, mail: Mail, is_mine: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    if not (mail.sent or is_mine(mail.sender)):
        yield record.author or "", mail.sender
    elif len(mail.to) + len(mail.cc) <= _CROWD:
        yield from ((mail.name_of(address), address) for address in (*mail.to, *mail.cc))


def _in_event(record: Record, event: Event) -> Iterator[tuple[str, str]]:
    if event.organizer:
        yield record.author or "", event.organizer
    if len(event.attendees) > _CROWD:
        return
    # The record's text names the guests in the same order. A comma inside a name makes that unusable.
    line = _GUEST_LINE.search(record.text)
    names = line[1].split(", ") if line else []
    if len(names) != len(event.attendees):
        names = [""] * len(event.attendees)
    yield from zip(names, event.attendees, strict=True)


def _person(db: Db, name: str, address: str) -> str:
    name = "" if "@" in name else name
    by_address = entities.named(db, address, "person")
    namesake = entities.named(db, name, "person") if name else None
    joinable = namesake if namesake and not namesake.addresses else None
    if by_address is None:
        id = joinable.id if joinable else entities.add(db, "person", name or address)
        entities.add_alias(db, id, "person", address)
        return id
    if name and by_address.name == address:  # Until now only their address was known.
        if joinable:
            entities.merge(db, by_address.id, joinable.id)
            return joinable.id
        entities.rename(db, by_address, name)
    return by_address.id
