"""What is new since the last tick, for a strategy's hooks."""

from loomtui.domain.cards import Signal
from loomtui.domain.claims import Change, Status
from loomtui.domain.records import Layer, Record
from loomtui.store import claims, meta, records, watching
from loomtui.store.db import Db

_CURSOR = "loop.signals"
_MOST = 500  # After a large import, a strategy is shown the last of it.
_TEXT = 4000
_ROUTINE = (Status.ACTIVE, Change.RESTATED, Change.REVIEWED)


def pending(db: Db) -> bool:
    return bool(meta.get(db, _CURSOR, [0, 0]) != list(watching.marks(db)[:2]))


def take(db: Db) -> tuple[list[Record], list[Signal]]:
    """The new records, and the signals. Each is handed out once, whichever process asks."""
    last_record, last_event = meta.get(db, _CURSOR, [0, 0])
    marks = watching.marks(db)
    meta.put(db, _CURSOR, marks[:2])
    arrived = records.after(db, max(last_record, marks.records - _MOST), _MOST)
    arrived = [r for r in arrived if r.layer is not Layer.SUMMARIES and r.kind not in ("turn", "tool", "ruling")]
    events = [e for e in claims.events_after(db, max(last_event, marks.events - _MOST)) if e.what not in _ROUTINE]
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
    return arrived, signals
