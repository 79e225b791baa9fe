"""Reads one file with the reader for its format. Nothing here raises for a bad file."""

import stat
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path

from loomtui.domain.records import Entry
from loomtui.domain.text import count
from loomtui.ingest import formats, limits
from loomtui.ingest.decoding import is_binary
from loomtui.ingest.document import Allowance, Document, in_memory
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Problem, Skipped, Unreadable


def read(path: Path, zone: tzinfo, now: datetime) -> Found:
    """The entries of a file as they are found, with a `Problem` for each part that cannot be read."""
    try:
        status = path.stat()
    except OSError as error:
        yield Problem(str(path), _reason(error))
        return
    if not stat.S_ISREG(status.st_mode):
        yield Problem(str(path), "is not a regular file")
        return
    document = Document(
        name=str(path),
        size=status.st_size,
        open=lambda: path.open("rb"),
        zone=zone,
        now=now,
        allowance=Allowance.of(status.st_size),
        beside=lambda name: (path.parent / name).open("rb"),
    )
    yield from _few_problems(document)


def read_bytes(name: str, data: bytes, zone: tzinfo, now: datetime) -> Found:
    return _few_problems(in_memory(name, data, zone, now))


def read_document(document: Document, reader: Callable[[Document], Found] | None = None) -> Found:
    try:
        yield from (reader or _reader_for(document))(document)
    except Exception as error:  # Parsers of other people's formats fail in every way, and the next file is waiting.
        yield document.problem(_reason(error))


def read_inside(document: Document, prefix: str) -> Found:
    """Reads a member or an attachment. `prefix` keeps its ids apart from those of its neighbours."""
    for found in read_document(document):
        if isinstance(found, Entry) and found.source_id and not found.thread:
            found = replace(found, source_id=f"{prefix}/{found.source_id}")
        yield found


def _reader_for(document: Document) -> Callable[[Document], Found]:
    head, suffix = document.head(), document.path.suffix.lower()
    if formats.is_markup(document.path, head):
        kind = ".rtf" if head.startswith(b"{\\rtf") else suffix or "markup"
        raise Unreadable(f"is in a format that is not read ({kind}); save it as text, .docx, .xlsx or PDF")
    if format := formats.by_name(document.path) or formats.by_content(head):
        return format.read
    if is_binary(head):
        raise Unreadable(f"is a binary {suffix + ' ' if suffix else ''}file, which cannot be read")
    return formats.PLAIN.read


def _few_problems(document: Document) -> Found:
    problems = 0
    for found in read_document(document):
        failed = not isinstance(found, Entry | Skipped)
        problems += failed
        if not failed or problems <= limits.PROBLEMS:
            yield found
    if problems > limits.PROBLEMS:
        yield document.problem(f"has {count(problems - limits.PROBLEMS, 'more part')} that could not be read")


def _reason(error: Exception) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read: {error.strerror}"
    if isinstance(error, RecursionError):
        return "is nested too deeply"
    return "is damaged, or is not in the format that its name says"
