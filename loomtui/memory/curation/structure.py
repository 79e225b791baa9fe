"""The claims that need no model: explicit markers, checkboxes, front matter and calendar fields."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from loomtui.domain.claims import Basis, Claim, Kind, Quote, Statement, Status
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Event, Layer, Record, Voice
from loomtui.domain.text import folded, one_line
from loomtui.domain.times import END_OF_DAY
from loomtui.domain.topics import topic_of
from loomtui.ingest.front_matter import plain
from loomtui.ingest.note_syntax import BULLET, task_at
from loomtui.memory import stating
from loomtui.memory.curation.checkboxes import Checkboxes, prose_lines
from loomtui.memory.curation.dates import deadline, resolve
from loomtui.store import claims, curation, records
from loomtui.store.db import Db

_MARKERS = {kind.value: kind for kind in (Kind.GOAL, Kind.CONSTRAINT, Kind.DECISION, Kind.COMMITMENT, Kind.TASK)}
_MARKERS |= {"risk": Kind.RISK, "preference": Kind.PREFERENCE, "decided": Kind.DECISION, "hypothesis": Kind.NOTE}
_MARKERS |= {"todo": Kind.TASK, "action item": Kind.TASK}
_NOTE_TYPES = _MARKERS | {"project": Kind.PROJECT, "person": Kind.PERSON}
_CLOSED = {"done", "complete", "completed", "cancelled", "canceled", "rejected", "superseded", "archived"}
_MOST_PER_RECORD = 200
_MOST_PER_WRITE = 400  # statements

_MARKED = re.compile(
    rf"[ \t]{{0,12}}(?:{BULLET}|#{{2,6}} )?[*_]{{0,2}}(?P<marker>(?a:{'|'.join(_MARKERS)}))[*_]{{0,2}}"
    r" ?(?:[(\[（](?P<aside>[^()\[\]（）]{1,160})[)\]）])?[*_]{0,2}[:：][*_]{0,2}[ \t]{0,4}(?P<text>\S.*)",
    re.IGNORECASE,
)
_TOPIC = re.compile(r"(?![\d /]+$).+/.+")  # Not a date such as 3/4.
_HINT = re.compile(
    rf"\[.\]|[-*+]\s(?:todo|do|now|later|next|wait|started|in-|cancel)|(?:{'|'.join(_MARKERS)})[*_ ]{{0,3}}[:：(（\[]"
)


def read_arrivals(db: Db, limit: int) -> int:
    """Returns how many statements the next new records held. It stops early to keep the transaction short."""
    arrivals = curation.take_arrivals(db, limit)
    likely = [id for id, text, has_fields in arrivals if has_fields or _HINT.search(text.lower())]
    stated, tried, boxes = 0, 0, Checkboxes(db)
    for id in likely:
        if tried >= _MOST_PER_WRITE:
            curation.put_back_from(db, id)
            break
        record = records.get(db, id)
        found = _of_event(db, record, record.event) if record.event else _of_text(boxes, record)
        statements = list(islice(found, _MOST_PER_RECORD))
        tried += len(statements)
        last_words = {topic_of(statement.about): statement for statement in statements if statement.about}
        for statement in statements:
            with suppress(BadInput, Refused):  # too long to be a claim, or forgotten
                claim = stating.state(db, statement)
                if last_words.get(topic_of(claim.about or "")) is statement and _superseded_within(db, claim, record):
                    stating.state(db, statement, anew=True)
                stated += 1
    return stated


def _superseded_within(db: Db, claim: Claim, record: Record) -> bool:
    """As when a note goes from one value to another, and then back."""
    successor = claims.get(db, claim.superseded_by) if claim.superseded_by else None
    return successor is not None and any(quote.record == record.id for quote in successor.sources)


def _of_text(boxes: Checkboxes, record: Record) -> Iterator[Statement]:
    if isinstance(properties := record.meta.get("front_matter"), dict):
        yield from _of_front_matter(record, {str(key).lower(): value for key, value in properties.items()})
    lines = prose_lines(record)
    for at, line in enumerate(lines):
        if box := task_at(lines, at, record.meta.get("keywords")):
            if box.closed:
                boxes.tick_off(record, box)
            else:
                task = _statement(record, "task", box.text)
                yield replace(task, sources=(Quote(record.id, box.words),), replaces=boxes.earlier(record, box))
        elif marked := _MARKED.match(line):
            about = marked["aside"] if _TOPIC.match(marked["aside"] or "") else None
            yield _statement(record, marked["marker"].lower(), marked["text"].strip(" \t*_"), about)


def marked_lines(record: Record) -> list[str]:
    """The lines that are read exactly, and so need no reader."""
    keywords = record.meta.get("keywords")
    lines = prose_lines(record) if keywords or _HINT.search(record.text.lower()) else []
    return [line for at, line in enumerate(lines) if task_at(lines, at, keywords) or _MARKED.match(line)]


def _statement(record: Record, marker: str, text: str, about: str | None = None) -> Statement:
    kind = _NOTE_TYPES[marker]
    to_do = kind in (Kind.TASK, Kind.COMMITMENT)
    return Statement(
        text=text,
        voice=record.voice,
        author=record.author,
        kind=kind,
        basis=Basis.HYPOTHESIS if marker == "hypothesis" else None,
        about=about,
        due=deadline(text, record) if to_do else None,
        sources=(Quote(record.id, text),),
        # Nobody can put a task on the user's list by writing it in a message.
        tentative=to_do and record.layer is Layer.RAW and record.voice is not Voice.USER,
    )


def _of_front_matter(record: Record, properties: dict[str, Any]) -> Iterator[Statement]:
    """A note whose `type` is a kind of claim, named by its title. Keys such as `goal:` are markers in its text."""
    fields = {key: plain(value) for key, value in properties.items()}
    marker = (fields.get("type") or fields.get("kind") or "").lower()
    name = fields.get("title") or record.title
    if marker not in _NOTE_TYPES or not name or fields.get("status", "").lower() in _CLOSED:
        return
    statement = _statement(record, marker, name, fields.get("about") or fields.get("topic"))
    yield replace(
        statement,
        due=resolve(fields.get("due") or fields.get("deadline") or "", record, END_OF_DAY),
        people=(name,) if marker == "person" else (),
        projects=(name,) if marker == "project" else tuple(filter(None, [fields.get("project")])),
    )


def _of_event(db: Db, record: Record, event: Event) -> Iterator[Statement]:
    """One claim for each single event ahead. Its later versions share its topic, so a move supersedes it."""
    title = record.title or one_line(record.text, 80)
    if event.recurring or event.start is None or not folded(title):
        return
    about = f"calendar/{hashlib.sha256(event.uid.encode(errors='replace')).hexdigest()[:10]}"
    standing = [claim for claim in claims.on_topic(db, about) if claim.status is Status.ACTIVE]
    versions = records.many(db, (quote.record for claim in standing for quote in claim.sources)).values()
    if any(version.event and version.event.sequence > event.sequence for version in versions):
        return
    start = event.start.astimezone(db.now.tzinfo)
    end = event.end if event.end and event.end > start else datetime.combine(start, END_OF_DAY, start.tzinfo)
    if end <= db.now or ((event.cancelled or event.response == "declined") and not standing):
        return
    when = f"{start:%a} {start.day} {start:%b %Y}" + ("" if event.all_day else f" {start:%H:%M}")
    where = f" at {one_line(event.location, 80)}" if event.location else ""
    yield Statement(
        text=f"{title} on {when} is cancelled" if event.cancelled else f"{title} on {when}{where}",
        voice=record.voice,
        author=record.author,
        kind=Kind.EVENT,
        basis=Basis.FACT,
        about=about,
        valid_from=db.now,
        valid_until=end,
        sources=(Quote(record.id, title),),
    )
