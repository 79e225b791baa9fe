"""Recognises a repeating event that was moved as a whole. For use inside a read.

A date of a series is known by the time that its rule gave it. A new rule therefore gives all new dates, and nothing in
them points to the old ones. A calendar drops those, but an earlier invitation in the mail still has them.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from loomtui.domain.records import BY_MAIL, Record
from loomtui.store import events
from loomtui.store.db import Db

_NEAR = timedelta(days=7)
_NEWS_FOR = timedelta(days=14)  # after which a date is no longer said to have moved


@dataclass(slots=True)
class MovedSeries:
    """Dates are named by their `source_id`."""

    replaced: set[str | None] = field(default_factory=set)
    moved_from: dict[str | None, datetime] = field(default_factory=dict)


def of(db: Db, uid: str) -> MovedSeries:
    """Empty, unless a later version of the series brought several dates that no earlier version had."""
    if not events.was_revised(db, uid):
        return MovedSeries()
    dates: defaultdict[str | None, list[Record]] = defaultdict(list)
    for record in events.history_of_series(db, uid):
        dates[record.source_id].append(record)
    born: defaultdict[int, list[Record]] = defaultdict(list)
    for versions in dates.values():
        born[min(map(_sequence, versions))].append(versions[0])
    revision = max((number for number, new in born.items() if len(new) > 1), default=0)
    if not (new := born.get(revision)):
        return MovedSeries()
    since, sources = min(record.when for record in new) - _NEAR, {record.source for record in new}
    old = [
        versions[-1]
        for versions in dates.values()
        if max(map(_sequence, versions)) < revision and versions[-1].when > since and _gave_way(versions, sources)
    ]
    if len(old) < 2:
        return MovedSeries()
    moved = MovedSeries({record.source_id for record in old})
    for record in new:
        if record.learned <= record.when < record.learned + _NEWS_FOR:
            nearest = min(old, key=lambda other: (abs(other.when - record.when), -_sequence(other)))
            moved.moved_from[record.source_id] = nearest.when
    return moved


def _gave_way(versions: list[Record], newer_sources: set[str]) -> bool:
    """A date that the very calendar with the newer dates still holds was not replaced by them."""
    for record in versions:
        live = not record.retired and record.event and not record.event.cancelled
        if live and record.source in newer_sources and BY_MAIL not in record.text:
            return False
    return True


def _sequence(record: Record) -> int:
    return record.event.sequence if record.event else 0
