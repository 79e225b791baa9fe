"""What happened to claims in a period, in words."""

from collections.abc import Callable
from datetime import datetime

from loomtui.domain.claims import FALLEN, Basis, Change, Claim, Kind, Status
from loomtui.domain.records import Event, Record, Voice
from loomtui.domain.reports import Line
from loomtui.domain.text import one_line
from loomtui.store import claims, records
from loomtui.store.db import Db

_STEERING = (Kind.GOAL, Kind.CONSTRAINT, Kind.DECISION, Kind.COMMITMENT, Kind.RISK)


def between(
    db: Db, since: datetime, until: datetime | None = None, *, no_news: Callable[[Record], bool] = lambda record: False
) -> list[Line]:
    """One line a claim, the weightiest first. A claim that was replaced is told of by the one that replaced it.

    `no_news` is asked of each calendar event, and leaves its claim out.
    """
    happened: dict[str, set[str]] = {}
    for event in claims.events_since(db, since):
        if until is None or event.time <= until:
            happened.setdefault(event.claim, set()).add(event.what)
    touched = claims.many(db, happened)
    replaced = {c.superseded_by: c for c in touched.values() if c.superseded_by and Status.SUPERSEDED in happened[c.id]}
    ranked = []
    for claim in touched.values():
        rivals = [touched[id] for id in claim.rivals if Status.DISPUTED in happened.get(id, ())]
        if any(int(rival.id[1:]) > int(claim.id[1:]) for rival in rivals):
            continue  # The newest side tells of the dispute.
        if (record := _event_record(db, claim)) and no_news(record):
            continue
        dated = record.event if record else None
        if told := _change(claim, happened[claim.id], _first_replaced(claim, replaced), rivals, dated):
            ranked.append((told[0], claim.kind not in _STEERING, -int(claim.id[1:]), Line(told[1], claim.id)))
    return [row[3] for row in sorted(ranked)]


def _first_replaced(claim: Claim, replaced: dict[str, Claim]) -> Claim | None:
    """After several changes in the period, what held before them all."""
    line = [claim]
    while (earlier := replaced.get(line[-1].id)) and earlier not in line:
        line.append(earlier)
    return line[-1] if len(line) > 1 else None


def _event_record(db: Db, claim: Claim) -> Record | None:
    """The version of a calendar event that this claim stands for."""
    if not claim.topic.startswith("calendar/"):
        return None
    found = records.many(db, (quote.record for quote in claim.sources)).values()
    return max((record for record in found if record.event), key=lambda record: int(record.id[1:]), default=None)


def _invites_me(event: Event) -> bool:
    """The organiser of any other event may be the user."""
    return event.response == "needs-action" and event.attendees.get(event.organizer or "") != "needs-action"


def _change(
    claim: Claim, happened: set[str], predecessor: Claim | None, rivals: list[Claim], event: Event | None
) -> tuple[int, str] | None:
    text = one_line(claim.titled, 160)
    if claim.owed and (claim.owed.requested or Change.ADDED in happened):
        return None  # Mail opens and closes these by the dozen, and they have a list of their own.
    if claim.status is Status.DISPUTED and Status.DISPUTED in happened:
        return 1, "Disputed: " + " or ".join([*(f"{one_line(one.text, 80)} [{one.id}]" for one in rivals), text])
    if claim.current and predecessor and event and event.cancelled:
        return 0, text  # It names what is off already.
    if claim.current and predecessor:
        return 0, f"{text} (was “{one_line(predecessor.text, 80)}” [{predecessor.id}])"
    if claim.current and Change.EVIDENCE in happened:
        return 1, f"Now {claim.supports} for, {claim.weakens} against the {claim.basis}: {text}"
    if claim.status is Status.DONE and Status.DONE in happened:
        return 3, f"Done: {text}"
    if claim.status in FALLEN - {Status.SUPERSEDED} and claim.status in happened and claim.kind in _STEERING:
        return 2, f"A {claim.kind} was revoked" if claim.status is Status.REVOKED else f"Expired: {text}"
    if claim.current and Change.ADDED in happened and claim.kind not in (Kind.GOAL, Kind.TASK) and not claim.doubt:
        if claim.author == "loomtui":  # These are whole sentences already.
            return 5, text
        who = one_line((claim.author or "elsewhere").partition(" <")[0], 40)
        in_my_calendar = event and not (claim.author and _invites_me(event))
        said = "" if claim.voice is Voice.USER or in_my_calendar else f" from {who}"
        return 4, f"New {'hypothesis' if claim.basis is Basis.HYPOTHESIS else claim.kind}{said}: {text}"
    return None
