"""What the user's rulings teach: "not for me" and "this needed me" move the odds for mail that is like that mail."""

from collections.abc import Mapping
from dataclasses import dataclass

from loomtui.domain import threads
from loomtui.domain.readings import Needs
from loomtui.domain.records import Record
from loomtui.memory.reading import features
from loomtui.memory.reading.classifier import Vector
from loomtui.store import readings, records
from loomtui.store.db import Db

_REMEMBERED = 200
_OPENING = 400
_SAME_SENDER, _SAME_WORDS = 1.0, 7.0  # in log-odds
_MOST = 9.0


@dataclass(frozen=True, slots=True)
class Lesson:
    record: Record
    needed: bool


def latest(db: Db) -> list[Lesson]:
    taught = readings.lessons(db, _REMEMBERED)
    return [Lesson(record, taught[id].needs is not Needs.NOTHING) for id, record in records.many(db, taught).items()]


def gist(record: Record) -> str:
    return f"{threads.subject(record)}. {' '.join(record.text[:_OPENING].split())}"


def weigh(record: Record, lessons: list[Lesson], vectors: Mapping[str, Vector]) -> float:
    """A ruling counts a little for all mail from that sender, and much for mail that says nearly the same.

    A ruling on the record itself is left out: it overrides the reading, and can be taken back.
    """
    total, own = 0.0, gist(record)
    for lesson in lessons:
        if lesson.record.id == record.id:
            continue
        same_sender = bool(record.mail and lesson.record.mail and record.mail.sender == lesson.record.mail.sender)
        alike = _likeness(own, gist(lesson.record), vectors)
        weight = _SAME_SENDER + _SAME_WORDS * alike if same_sender else _SAME_WORDS * alike**2
        total += weight if lesson.needed else -weight
    return max(-_MOST, min(_MOST, total))


def _likeness(one: str, other: str, vectors: Mapping[str, Vector]) -> float:
    """From 0, for no more alike than any two mails, to 1."""
    ours, theirs = features.topic_words(one), features.topic_words(other)
    shared = len(ours & theirs) / max(len(ours | theirs), 1)
    cosine = float(vectors[one] @ vectors[other]) if one in vectors and other in vectors else 0.0
    return min(1.0, max(0.0, (shared - 0.1) / 0.4, (cosine - 0.4) / 0.4))
