"""Calendars. Each occurrence of an event is a record. Events are parsed one by one, so a bad one costs only itself."""

import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice

from icalendar import Component
from icalendar.timezone import tzp

from loomtui.domain.records import Entry
from loomtui.domain.text import one_line
from loomtui.ingest import limits
from loomtui.ingest.decoding import decode, wide_encoding
from loomtui.ingest.document import Document
from loomtui.ingest.events import ANSWERS, answer_entry, event_entry, journal_entry, sequence_of, task_entry
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Unreadable
from loomtui.ingest.recurrence import occurrences
from loomtui.ingest.zones import known_name

warnings.filterwarnings("ignore", module="icalendar")  # It would print its guesses on the terminal.

NO_EVENTS = "has no events"
_EDGE = re.compile(r"^(BEGIN|END):(VEVENT|VTODO|VJOURNAL|VTIMEZONE)$", re.IGNORECASE | re.MULTILINE)
_RULE = re.compile(r"^RRULE:.*", re.IGNORECASE | re.MULTILINE)
_ZONE_NAMED = re.compile(r';TZID=(?:"([^"\n]{1,200})"|(\([^()\n]{1,12}\)[^:;\n]{0,200}|[^:;\n]{1,200}))(?=[:;])')
_TIMED = re.compile(r"(?i)DT|DU|EXDATE|RDATE|RRULE|RECURRENCE-ID|CREATED|SEQUENCE")
_REPEATS = ("RRULE", "RDATE", "RECURRENCE-ID")


def read(document: Document) -> Found:
    text = _unfolded(document.content(limits.TEXT))
    if not re.search("BEGIN:V(?:CALENDAR|EVENT)", text, re.IGNORECASE):
        raise Unreadable("is not a calendar")
    blocks = list(_blocks(_mended(text)))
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
    zone, method = _zone_name(_line(text, "X-WR-TIMEZONE")) or "", _line(text, "METHOD").upper()
    left = limits.OCCURRENCES
    for uid, versions in series.items():
        entries: dict[str | None, Entry] = {}
        try:
            for entry in _entries(versions, uid, zone, method, document):
                entries[entry.source_id] = entry
        except Exception as error:  # The libraries raise many kinds.
            cause = error if isinstance(error, Unreadable) else _fault_in(versions)
            yield document.problem(f"the event {one_line(_line(versions[0], 'SUMMARY') or uid, 60)!r} {cause}")
        yield from entries.values()
        if (left := left - len(entries)) < 0:
            raise Unreadable(f"has more than the limit of {limits.OCCURRENCES:,} occurrences; the rest were not read")


def _entries(versions: list[str], uid: str, zone: str, method: str, document: Document) -> Iterator[Entry]:
    components = [Component.from_ical(block) for block in versions]
    if components[0].name == "VTODO":
        yield task_entry(components[-1], uid, document.zone)
        return
    if components[0].name == "VJOURNAL":
        yield journal_entry(components[-1], uid, document.zone)
        return
    # Only the user's own answer says something of the event. A guest's answer or proposal is a message about it.
    if method in ANSWERS and not (method == "REPLY" and document.sent and "DTSTART" in components[0]):
        yield answer_entry(components[0], uid, method, document.zone)
        return
    withdrawn = method == "CANCEL"
    for component in components:
        _check_start(component)
    if not any(name in component for component in components for name in _REPEATS):
        latest = max(reversed(components), key=sequence_of)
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


def _fault_in(blocks: list[str]) -> str:
    """Finds the line that the library stumbles over, since its own message speaks of Python."""
    for line in islice((line for block in blocks for line in block.split("\n") if _TIMED.match(line)), 200):
        try:
            readable = not Component.from_ical(f"BEGIN:VEVENT\n{line}\nEND:VEVENT").errors
        except Exception:
            readable = False
        if not readable:
            return f"has a line that cannot be read: {one_line(line, 80)!r}"
    return "has lines that are missing or that contradict each other"


def _mended(text: str) -> str:
    """Puts right what calendar programs write against the standard."""
    defined = set(re.findall(r"^TZID:(.*)", text.replace("\\", ""), re.MULTILINE))

    def zone(named: re.Match[str]) -> str:
        name = named[1] or named[2]
        return named[0] if name in defined else f';TZID="{_zone_name(name) or name}"'

    text = _RULE.sub(lambda rule: "".join(rule[0].upper().split()).rstrip(";,"), text)
    return _ZONE_NAMED.sub(zone, text)


def _zone_name(name: str) -> str | None:
    with suppress(ValueError, OSError):
        if name and tzp.timezone(name):
            return name
    return known_name(name) if name else None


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
