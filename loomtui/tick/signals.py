"""What is new since the last tick, for the strategies' hooks.

One cursor serves them all. A hook that fails keeps a place of its own behind it, and is shown the same news again at
each tick until it gets through.
"""

from typing import NamedTuple

from loomtui.domain.cards import Signal
from loomtui.domain.claims import Change, Status
from loomtui.domain.records import Layer, Record
from loomtui.store import claims, meta, records, watching
from loomtui.store.db import Db

_CURSOR = "loop.signals"
_BEHIND = "loop.signals.behind"
_MOST = 500  # at a time. After a large import, a strategy is shown only the last of it.
_TEXT = 4000
_ROUTINE = (Status.ACTIVE, Change.RESTATED, Change.REVIEWED)


class Place(NamedTuple):
    """The numbers of the last record and the last claim event that have been dealt with."""

    record: int
    event: int


def pending(db: Db) -> bool:
    return bool(meta.get(db, _BEHIND) or meta.get(db, _CURSOR, [0, 0]) != list(watching.marks(db)[:2]))


def places(db: Db) -> tuple[Place, Place, dict[str, Place]]:
    """Where the news begins, where it ends, and where each hook that is behind stands."""
    last, end = Place(*meta.get(db, _CURSOR, [0, 0])), Place(*watching.marks(db)[:2])
    start = Place(max(last.record, end.record - _MOST), max(last.event, end.event - _MOST))
    return start, end, {hook: Place(*place) for hook, place in meta.get(db, _BEHIND, {}).items()}


def move_on(db: Db, end: Place, behind: dict[str, Place]) -> None:
    meta.put(db, _CURSOR, list(end))
    meta.put(db, _BEHIND, {hook: list(place) for hook, place in behind.items()} or None)


def between(db: Db, start: Place, end: Place) -> tuple[list[Record], list[Signal], Place]:
    """The new records and the signals, and the place up to which they go."""
    stop = Place(min(end.record, start.record + _MOST), min(end.event, start.event + _MOST))
    arrived = [record for record in records.after(db, start.record, _MOST) if int(record.id[1:]) <= stop.record]
    arrived = [r for r in arrived if r.layer is not Layer.SUMMARIES and r.kind not in ("turn", "tool", "ruling")]
    events = [e for e in claims.events_after(db, start.event) if e.number <= stop.event and e.what not in _ROUTINE]
    subjects = claims.many(db, {event.claim for event in events})
    signals = [
        Signal(
            id=record.id,
            kind=record.kind,
            what="added",
            text=record.text[:_TEXT],
            title=record.title,
            author=record.author,
            source=record.source,
            time=record.when,
            local_only=record.local_only,
        )
        for record in arrived
    ]
    signals += [
        Signal(
            id=claim.id,
            kind="claim",
            what=event.what,
            text=claim.text[:_TEXT],
            title=claim.about,
            author=claim.author,
            time=event.time,
            local_only=claim.local_only,
        )
        for event in events
        if (claim := subjects[event.claim]).status is not Status.REVOKED or event.what == Status.REVOKED
    ]
    return arrived, signals, stop
