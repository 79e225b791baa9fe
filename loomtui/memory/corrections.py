"""Finds the records that an older release made of a file, and that its present reading replaces."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

from loomtui.domain.records import Entry, Record
from loomtui.store import meta, records
from loomtui.store.db import Db

_OUTDATED_THROUGH = "intake.outdated_through"


def last_outdated(db: Db) -> int:
    """The number of the last record that older readers made. A migration sets it whenever the readers change."""
    return int(meta.get(db, _OUTDATED_THROUGH, 0))


def earlier_forms(entry: Entry) -> Iterator[Entry]:
    """A mail as it was read while its quotation, or the warning above it, passed for its author's words."""
    if entry.mail and entry.mail.quoted:
        yield replace(entry, text=entry.text + entry.mail.quoted)
        yield replace(entry, text=entry.mail.quoted + entry.text)
        if entry.mail.invitation:
            yield replace(entry, text=entry.mail.quoted)


class Corrections:
    """For one reading of one file. A record that the file no longer has at all is no misreading, and stays."""

    def __init__(self) -> None:
        self._met: set[Hashable] = set()

    def meet(self, entry: Entry) -> None:
        # The older reader may have missed its thread or its time.
        self._met.update([(entry.source_id, entry.thread), (entry.source_id, None)] if entry.source_id else [])
        self._met.update([(_start(entry), entry.time), (_start(entry), None)])
        if entry.place and not entry.event:
            self._met.add(("transcript", entry.title))

    def misread(self, db: Db, source: int, present: set[str]) -> list[str]:
        older = records.raw_through(db, source, last_outdated(db))
        return [record.id for record in older if record.id not in present and self._was_met(record)]

    def _was_met(self, record: Record) -> bool:
        if record.place:  # A transcript's turns are numbered, and are now cut in other places.
            return ("transcript", record.title) in self._met
        known_by = (record.source_id, record.thread) if record.source_id else (_start(record), record.time)
        return known_by in self._met


def _start(entry: Entry) -> tuple[str]:
    """Only its ASCII, which a wrong character set leaves alone."""
    return (re.sub(r"[^A-Za-z0-9]", "", entry.text.partition("\n")[0][:400])[:40],)
