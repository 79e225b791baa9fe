"""Decides which quoted mail deserves a record: only words of which memory has no other copy.

A reply may be read before the mail that it quotes, so the question is asked again whenever a mail arrives.
"""

import re
from collections.abc import Iterator
from dataclasses import fields, replace
from datetime import datetime

from loomtui.domain.records import Entry, Record
from loomtui.store import mail_openings, records
from loomtui.store.db import Db

QUOTED = "quoted"
_OPENING_WORDS = 12
_COMPARED = 30_000  # characters; a longer quotation is compared whole, not line by line
# What mail programs add to a text, or take from it, when they quote it.
_DECORATION = re.compile(r"<[^<>]{0,500}>|\[(?:image|cid):[^\[\]]{0,200}\]|https?://\S+")
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> str:
    """The same for two copies of a text, however each is wrapped and marked up."""
    return " ".join(_WORD.findall(_DECORATION.sub(" ", text.lower())))


def opening(db: Db, entry: Entry) -> bytes:
    return db.keyed_hash("opening", " ".join(words(entry.text[:2000]).split()[:_OPENING_WORDS]))


def is_forgotten(db: Db, quotation: Entry) -> bool:
    return records.buried(db, opening(db, quotation))


def unknown_part(db: Db, quotation: Entry) -> Entry | None:
    """What to store of a quotation: nothing, all of it, or the answers that were typed into it."""
    if is_forgotten(db, quotation):
        return None
    rest = _beyond(quotation, mail_openings.opening_with(db, opening(db, quotation)))
    return _beyond(quotation, mail_openings.in_thread(db, quotation.thread)) if rest is quotation else rest


def made_redundant(db: Db, id: str, mail: Entry) -> Iterator[tuple[Record, Entry | None]]:
    """Notes a new record of a mail's words. Gives each stored quotation of it, with what to keep in its place."""
    key = opening(db, mail)
    near = mail_openings.quotations_near(db, key, mail.thread)
    mail_openings.put(db, id, key)
    for stored in near:
        quotation = Entry(**{part.name: getattr(stored, part.name) for part in fields(Entry)})
        if stored.id != id and (rest := _beyond(quotation, [mail])) is not quotation:
            yield stored, rest


def _beyond(quotation: Entry, others: list[Record] | list[Entry]) -> Entry | None:
    text = _DECORATION.sub(" ", quotation.text)
    lines = text.split("\n") if len(text) <= _COMPARED else [text]
    worded = [(line.strip(), f" {said} ") for line in lines if (said := words(line))]
    for other in others:
        known = f" {words(other.text)} "
        new = [line for line, said in worded if said not in known]
        if not new:
            return None
        if other.mail and len(new) < len(worded) and _same_moment(other.time, quotation.time):
            # This is the very mail, and these lines are not in it. So whoever quoted it wrote them.
            passed_on_at = quotation.meta.get("passed_on_at")
            time = datetime.fromisoformat(passed_on_at) if passed_on_at else None
            return replace(quotation, text="\n".join(new), author=quotation.meta.get("passed_on_by"), time=time)
    return quotation


def _same_moment(sent: datetime | None, quoted: datetime | None) -> bool:
    """A quotation gives the time to the minute, and in a zone that it does not name."""
    if sent is None or quoted is None:
        return False
    minutes = abs((sent - quoted).total_seconds()) / 60
    return minutes < 15 * 60 and min(minutes % 30, -minutes % 30) <= 2
