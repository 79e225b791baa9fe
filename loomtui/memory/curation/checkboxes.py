"""Keeps a task in step with the checkbox that it came from."""

from collections.abc import Iterator
from functools import cached_property

from loomtui.domain.claims import Claim, Kind, Quote
from loomtui.domain.records import Layer, Record
from loomtui.domain.text import folded
from loomtui.ingest.note_syntax import Task, prose, tasks_in
from loomtui.memory import rulings, standing
from loomtui.memory.curation.dates import before_deadline
from loomtui.memory.stating import MAX_LENGTH
from loomtui.store import claims, records, watching
from loomtui.store.db import Db


def prose_lines(record: Record) -> list[str]:
    """Without comments, code and templates. Only in a note can a task stand behind `>`, as in a callout."""
    lines = prose(record.text, str(record.meta.get("inside", "")))[0].splitlines()
    left_out = () if record.layer is Layer.KNOWLEDGE else (">",)
    return [line for line in lines if len(line) <= MAX_LENGTH and "{{" not in line and not line.startswith(left_out)]


class Checkboxes:
    """For use inside one write."""

    def __init__(self, db: Db) -> None:
        self._db = db

    def tick_off(self, record: Record, box: Task) -> None:
        """Finishes the task that came from the same file. By itself a ticked box is history, and makes no claim."""
        db = self._db
        for claim, origins in self._open_tasks(record, {box.text, box.marked_up}):
            if not any(_has_open(origin, box.text) for origin in origins):
                rulings.finish(db, claim.id)
                # With the tick in its quote, clearing the box again makes a new task.
                for origin in origins:
                    claims.drop_quote(db, claim.id, origin.id)
                claims.add_quotes(db, claim.id, [Quote(record.id, box.written)])

    def earlier(self, record: Record, box: Task) -> str | None:
        """The task that this file had before, with markup in its title or with only another deadline."""
        for claim, _ in self._open_tasks(record, {box.marked_up} - {box.text}):
            return claim.id
        if not self._orphans:
            return None
        return self._orphans.pop((record.source, folded(before_deadline(box.text, record))), None)

    def _open_tasks(self, record: Record, wordings: set[str]) -> Iterator[tuple[Claim, list[Record]]]:
        """Those with one of these wordings that came from this record's file, each with its passages there."""
        for claim in (claim for text in wordings for claim in claims.saying(self._db, text)):
            if claim.kind == Kind.TASK and claim.current:
                cited = records.many(self._db, (quote.record for quote in claim.sources)).values()
                if origins := [origin for origin in cited if origin.source == record.source]:
                    yield claim, origins

    @cached_property
    def _orphans(self) -> dict[tuple[str, str], str]:
        """The tasks whose line has left its file, by that file and their words."""
        tasks = [claim for claim in watching.to_review(self._db) if claim.kind == Kind.TASK]
        return {
            (origin.source, folded(before_deadline(task.text, origin))): task.id
            for task in filter(standing.lost_source, tasks)
            for origin in records.many(self._db, (quote.record for quote in task.sources)).values()
        }


def _has_open(record: Record, text: str) -> bool:
    tasks = tasks_in(prose_lines(record), record.meta.get("keywords"))
    return not record.retired and any(not task.closed and folded(task.text) == folded(text) for task in tasks)
