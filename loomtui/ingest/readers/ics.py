"""Calendars. Each occurrence of an event is a record. Events are parsed one by one, so a bad one costs only itself."""

import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from icalendar import Component

from loomtui.domain.records import Entry
from loomtui.domain.text import one_line
from loomtui.ingest import limits
from loomtui.ingest.decoding import decode, wide_encoding
from loomtui.ingest.document import Document
from loomtui.ingest.events import event_entry, field, task_entry
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.recurrence import occurrences

warnings.filterwarnings("ignore", module="icalendar")  # It would print its guesses on the terminal.

NO_EVENTS = "has no events"
_EDGE = re.compile(r"^(BEGIN|END):(VEVENT|VTODO|VTIMEZONE)$", re.IGNORECASE | re.MULTILINE)
_REPEATS = ("RRULE", "RDATE", "RECURRENCE-ID")


def read(document: Document) -> Found:
    text = _unfolded(document.content(limits.TEXT))
    if not re.search("BEGIN:V(?:CALENDAR|EVENT)", text, re.IGNORECASE):
        raise Unreadable("is not a calendar")
    blocks = list(_blocks(text))
    for kind, block in blocks:
        if kind == "VTIMEZONE":
            with suppress(Exception):  # Parsing a zone registers it. An event that needs a broken one says so.
                Component.from_ical(block)
    series: defaultdict[str, list[str]] = defaultdict(list)
    for kind, block in blocks:
        if kind != "VTIMEZONE":
            series[_line(block, "UID") or hashlib.sha256(ascii(block).encode()).hexdigest()[:16]].append(block)
    if not series:
        raise Unreadable(NO_EVENTS)
    zone, withdrawn = _line(text, "X-WR-TIMEZONE"), _line(text, "METHOD").upper() == "CANCEL"
    left = limits.OCCURRENCES
    for uid, versions in series.items():
        entries: dict[str | None, Entry] = {}
        try:
            for entry in _entries(versions, uid, zone, withdrawn, document):
                entries[entry.source_id] = entry
        except Exception as error:  # The libraries raise many kinds.
            cause = error if isinstance(error, Unreadable) else f"is damaged: {one_line(str(error), 120)}"
            yield document.problem(f"the event {one_line(_line(versions[0], 'SUMMARY') or uid, 60)!r} {cause}")
        yield from entries.values()
        if (left := left - len(entries)) < 0:
            raise Unreadable(f"has more than the limit of {limits.OCCURRENCES:,} occurrences; the rest were not read")


def _entries(versions: list[str], uid: str, zone: str, withdrawn: bool, document: Document) -> Iterator[Entry]:
    components = [Component.from_ical(block) for block in versions]
    if components[0].name == "VTODO":
        yield task_entry(components[-1], uid, document.zone)
        return
    for component in components:
        _check_start(component)
    if not any(name in component for component in components for name in _REPEATS):
        latest = max(reversed(components), key=lambda component: int(field(component, "SEQUENCE") or 0))
        if zone and isinstance(start := latest.decoded("DTSTART"), datetime) and not start.tzinfo:
            latest = next(occurrences([latest], zone, document.now))  # which puts it in the calendar's zone
        yield event_entry(latest, uid, document.zone, recurring=False, withdrawn=withdrawn)
        return
    try:
        for occurrence in occurrences(components, zone, document.now):
            yield event_entry(occurrence, uid, document.zone, recurring=True, withdrawn=withdrawn)
    except Unreadable as error:
        yield event_entry(components[0], uid, document.zone, recurring=True, withdrawn=withdrawn)
        raise Unreadable(f"{error}; only its first date was read") from None


def _check_start(component: Component) -> None:
    if "DTSTART" not in component or any(name == "DTSTART" for name, _ in component.errors):
        raise Unreadable("has no start time that can be read")
    start, named = component.decoded("DTSTART"), component["DTSTART"].params.get("TZID")
    if named and isinstance(start, datetime) and not start.tzinfo:
        raise Unreadable(
            f"is in the time zone {one_line(named, 60)!r}, which is unknown and which the file does not define"
        )


def _unfolded(data: bytes) -> str:
    """Lines are joined before they are decoded, since a fold may fall inside a character."""
    data = decode(data).encode() if wide_encoding(data) else data
    text = decode(re.sub(rb"(?:\r\n?|\n)[ \t]", b"", data))
    lines = (line.strip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and not re.fullmatch(r"[A-Z-]+:", line))  # "RRULE:" means no rule


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """A block whose END line is missing runs to the next block, or to the end of the file."""
    edges = list(_EDGE.finditer(text))
    for edge, end in zip(edges, [*(edge.start() for edge in edges[1:]), len(text)], strict=False):
        if edge[1].upper() == "BEGIN":
            body = text[edge.start() : end].strip().removesuffix("END:VCALENDAR")
            yield edge[2].upper(), f"{body}\nEND:{edge[2]}\n"


def _line(text: str, name: str) -> str:
    found = re.search(rf"^{name}(?:;[^:\n]*)?:(.*)", text, re.IGNORECASE | re.MULTILINE)
    return found[1].strip() if found else ""
