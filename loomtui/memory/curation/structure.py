"""The claims that need no model: explicit markers, checkboxes, front matter and calendar fields."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

from loomtui.domain.claims import Basis, Kind, Quote, Statement, Status
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Event, Layer, Record, Voice
from loomtui.domain.text import folded, one_line
from loomtui.ingest.front_matter import plain
from loomtui.memory import rulings, stating
from loomtui.memory.curation.dates import END_OF_DAY, resolve
from loomtui.store import claims, curation, records
from loomtui.store.db import Db

_MARKERS = {kind.value: kind for kind in (Kind.GOAL, Kind.CONSTRAINT, Kind.DECISION, Kind.COMMITMENT, Kind.TASK)}
_MARKERS |= {"risk": Kind.RISK, "preference": Kind.PREFERENCE, "decided": Kind.DECISION, "hypothesis": Kind.NOTE}
_MARKERS |= {"todo": Kind.TASK, "action item": Kind.TASK}
_NOTE_TYPES = _MARKERS | {"project": Kind.PROJECT, "person": Kind.PERSON}
_CLOSED = {"done", "complete", "completed", "cancelled", "canceled", "rejected", "superseded", "archived"}
_MOST_PER_RECORD = 200

_BULLET = r"(?:[-*+]|\d{1,3}[.)])[ \t]{1,4}"
_MARKED = re.compile(
    rf"[ \t]{{0,12}}(?:{_BULLET}|#{{2,6}} )?[*_]{{0,2}}(?P<marker>{'|'.join(_MARKERS)})[*_]{{0,2}}"
    r" ?(?:[(\[](?P<about>[\w -]{1,60}/[\w /-]{1,100})[)\]])?[*_]{0,2}[:：][*_]{0,2}[ \t]{0,4}(?P<text>\S.*)",
    re.IGNORECASE | re.ASCII,
)
_CHECKBOX = re.compile(rf"[ \t]{{0,24}}{_BULLET}\[(?P<mark>[ xX])\][ \t]{{1,4}}(?P<text>\S.*)")
_HINT = re.compile(rf"\[[ x]\]|(?:{'|'.join(_MARKERS)})[*_ ]{{0,3}}[:：(\[]")
_DUE = re.compile(r"(?:📅|\bdue(?: by| on)?:{0,2}|\bby) ?\(?(\w[\w :./-]{1,30})", re.IGNORECASE)
_DONE_ON = re.compile(r" ?✅ ?\d{4}-\d\d-\d\d")


def read_arrivals(db: Db, limit: int) -> int:
    """Returns how many statements the next new records held."""
    arrivals = curation.take_arrivals(db, limit)
    likely = [id for id, text, has_fields in arrivals if has_fields or _HINT.search(text.lower())]
    stated = 0
    for record in sorted(records.many(db, likely).values(), key=lambda record: int(record.id[1:])):
        found = _of_event(db, record, record.event) if record.event else _of_text(db, record)
        for statement in islice(found, _MOST_PER_RECORD):
            with suppress(BadInput, Refused):  # too long to be a claim, or forgotten
                stating.state(db, statement)
                stated += 1
    return stated


def _of_text(db: Db, record: Record) -> Iterator[Statement]:
    if isinstance(properties := record.meta.get("front_matter"), dict):
        yield from _of_front_matter(record, {str(key).lower(): value for key, value in properties.items()})
    for line in _prose_lines(record.text):
        if box := _CHECKBOX.match(line):
            text = _DONE_ON.sub("", box["text"]).strip()
            if box["mark"] == " ":
                yield _statement(record, "task", text)
            else:
                _tick_off(db, record, text)
        elif marked := _MARKED.match(line):
            yield _statement(record, marked["marker"].lower(), marked["text"].strip(" \t*_"), marked["about"])


def _prose_lines(text: str) -> Iterator[str]:
    """Without code and templates."""
    fenced = False
    for line in text.splitlines():
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif not fenced and len(line) <= stating.MAX_LENGTH and "{{" not in line:
            yield line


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
        due=_due(text, record) if to_do else None,
        sources=(Quote(record.id, text),),
        # Nobody can put a task on the user's list by writing it in a message.
        tentative=to_do and record.layer is Layer.RAW and record.voice is not Voice.USER,
    )


def _due(text: str, record: Record) -> datetime | None:
    for match in islice(_DUE.finditer(text), 3):
        words = match[1].rstrip(". ").split()
        for length in range(len(words), 0, -1):
            if due := resolve(" ".join(words[:length]), record, END_OF_DAY):
                return due
    return None


def _tick_off(db: Db, record: Record, text: str) -> None:
    """A ticked box finishes the task that came from the same file. By itself it is history, and makes no claim."""
    for claim in claims.saying(db, text):
        origins = records.many(db, (quote.record for quote in claim.sources)).values()
        if claim.kind == Kind.TASK and claim.current and any(origin.source == record.source for origin in origins):
            rulings.finish(db, claim.id)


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
    if end <= db.now or (event.cancelled and not standing):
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
