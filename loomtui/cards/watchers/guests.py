"""Guests who have not heard of a change that the user made to an event, because its server sends no mail."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from loomtui.actions.calendar import CancelEvent, CreateEvent, MoveEvent
from loomtui.actions.mail import SendMail
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action, Outcome
from loomtui.domain.agenda import span_words
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.times import parse_time
from loomtui.memory.agenda import CALENDAR
from loomtui.store import events, intents
from loomtui.store.db import Db
from loomtui.store.intents import Intent

_LOOKS_BACK = timedelta(days=30)
_CHANGES = {kind.name: kind for kind in (CreateEvent, MoveEvent, CancelEvent)}


def untold_guests(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """Only the latest change to each date is told."""
    latest: dict[str, Intent] = {}
    for intent in intents.finished_of_kinds(db, db.now - _LOOKS_BACK, _CHANGES):
        if intent.receipt and intent.receipt.outcome is Outcome.VERIFIED and intent.action.recipients:
            latest[f"{intent.receipt.reference} {intent.action.payload.get('occurrence') or ''}"] = intent
    if not latest:
        return
    cursors = scope.gate.connectors.cursors(db, CreateEvent.name)
    for series, intent in latest.items():
        silent = cursors.get(intent.action.connector or "", {}).get("tells_others") is False
        if silent and (proposal := _notice(db, scope, series, intent)):
            yield proposal


def _notice(db: Db, scope: Scope, series: str, intent: Intent) -> Proposal | None:
    assert intent.receipt
    change, uid = intent.action.payload, intent.receipt.reference or ""
    kind = _CHANGES[intent.action.kind]
    cancelled = kind.ends_event
    start = _time(db, change["was" if cancelled else "start"])
    end = _time(db, change["end"]) if change.get("end") else start
    if end < db.now and not change.get("series"):
        return None
    unheard_of = _never_invited(db, uid)
    if cancelled and unheard_of:
        return None
    when = span_words(start, end, db.now, all_day=bool(change.get("all_day")))
    when += "" if change.get("all_day") else f" ({start:%Z})"
    told = CreateEvent if unheard_of else kind
    said = told.news.format(title=change.get("title"), when=when)
    said += " Every later date is off too." if change.get("series") else ""
    invitation = {name: change.get(name) for name in ("title", "all_day", "occurrence", "location")} | {
        "method": "CANCEL" if cancelled else "REQUEST",
        "uid": uid,
        "sequence": _sequence(db, uid, start, cancelled=cancelled),
        "start": start.isoformat(),
        "end": end.isoformat() if end > start else "",
    }
    guests, subject = intent.action.recipients, f"{told.heading}: {change.get('title')}, {when}"
    body = f"Hello,\n\n{said}\n\n{scope.config.me.name}".rstrip()
    payload = {"to": guests, "cc": [], "subject": subject, "body": body, "invitation": invitation}
    if not (action := scope.router.through_connector(db, Action(SendMail.name, guests[0], payload))):
        return None
    return Proposal(
        type="event",
        cause=f"guests {intent.key}",
        series=series,
        title=subject,
        why="Your calendar has changed, but its server tells no guests. This mail does.",
        action=action,
        due=start,
        priority=1,
    )


def _never_invited(db: Db, uid: str) -> bool:
    """Known only of an event that was made here. The guests of any other may have heard of it from elsewhere."""
    done = [one for one in intents.about_event(db, uid) if not (one.receipt and one.receipt.outcome is Outcome.FAILED)]
    kinds = {one.action.kind for one in done}
    return CreateEvent.name in kinds and SendMail.name not in kinds


def _sequence(db: Db, uid: str, start: datetime, *, cancelled: bool) -> int:
    """The calendar's own number for this date. A cancellation must outrank whatever was sent before."""
    own = [record for record in events.of_series(db, uid) if record.source.startswith(CALENDAR)]
    numbers = [record.event.sequence for record in own if record.event and (cancelled or record.when == start)]
    return max(numbers, default=0) + cancelled


def _time(db: Db, written: object) -> datetime:
    return parse_time(str(written), db.now)
