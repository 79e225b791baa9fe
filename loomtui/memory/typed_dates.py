"""The due date in the words of a task that somebody has just typed."""

from datetime import datetime

from loomtui.domain.records import Record
from loomtui.memory.curation.dates import deadline


def due_in(text: str, now: datetime) -> datetime | None:
    """In "Send references by Wednesday", it is on the next Wednesday."""
    return deadline(text, Record(id="", source="", text=text, time=now, learned=now))


def due_after_rewording(old: str, new: str, due: datetime | None, now: datetime) -> datetime | None:
    """The date follows the words only if their date changed, so mending a typo a week later moves nothing."""
    named = due_in(new, now)
    return due if named == due_in(old, now) else named
