"""Invitations, and whatever a connector says waits for the user, such as a review."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action
from loomtui.domain.agenda import start_words
from loomtui.domain.cards import Card, Choice, Proposal
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Event, Record
from loomtui.domain.text import one_line
from loomtui.domain.times import moment
from loomtui.memory import agenda
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import records, watching
from loomtui.store.db import Db

_HORIZON = timedelta(days=366)
_ANSWERS = {"Accept": "accepted", "Maybe": "tentative", "Decline": "declined"}


def invitations(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    me = scope.config.me
    if scope.ticking:
        coming = watching.events_between(db, db.now, db.now + _HORIZON)
    else:
        ids = [id for card in open for id in card.proposal.evidence if IdKind.RECORD.owns(id)]
        coming = list(records.many(db, ids).values())
    for uid in dict.fromkeys(record.event.uid for record in coming if record.event and _unanswered(record.event, me)):
        if (record := _standing_invitation(db, uid, me)) and (event := record.event) and event.organizer:
            when = moment(record.when, db.now) + (", recurring" if event.recurring else "")
            why = f"{record.author or event.organizer} invited you, and you have not answered."
            proposal = Proposal(
                type="invitation",
                cause=f"invitation {uid} {event.sequence}",
                series=uid,
                title=f"{record.title} ({when})",
                why=f"{why}{_moved(db, record)}{_clash(db, event)}",
                evidence=(record.id,),
                due=record.when,
                sender=event.organizer,
            )
            yield _with_answers(db, scope, proposal, record, event)


def _standing_invitation(db: Db, uid: str, me: MeConfig) -> Record | None:
    """Its next occurrence, if the newest word on it from any source is that it is on, and unanswered."""
    known = [(record, record.event) for record in watching.versions_of_event(db, uid) if record.event]
    slots: dict[str | None, list[tuple[Record, Event]]] = {}
    for record, event in known:
        slots.setdefault(record.source_id, []).append((record, event))
    waiting = []
    for versions in slots.values():
        newest = max(event.sequence for _, event in versions)
        current = [(record, event) for record, event in versions if event.sequence == newest]
        if all(_unanswered(event, me) for _, event in current) and current[-1][0].when >= db.now:
            waiting.append(current[-1][0])
    return min(waiting, key=lambda record: record.when, default=None)


def _unanswered(event: Event, me: MeConfig) -> bool:
    mine = [answer for address, answer in event.attendees.items() if me.owns(address)]
    return set(mine) == {"needs-action"} and not event.cancelled and not me.owns(event.organizer or "")


def _clash(db: Db, event: Event) -> str:
    if event.all_day or not event.start or not event.end:
        return ""
    for other in agenda.between(db, event.start, event.end):
        if other.uid != event.uid and other.busy and not other.all_day:
            return f" It overlaps “{one_line(other.title, 80)}” ({other.hours})."
    return ""


def _moved(db: Db, record: Record) -> str:
    earlier = next((one.moved_from for one in agenda.standing(db, [record])), None)
    return f" It has moved from {start_words(earlier, db.now)}." if earlier else ""


def _with_answers(db: Db, scope: Scope, proposal: Proposal, record: Record, event: Event) -> Proposal:
    organizer = event.organizer or ""
    answers = {
        label: scope.router.through_connector(
            db, Action("calendar.respond", organizer, {"uid": event.uid, "answer": answer}), record.source
        )
        for label, answer in _ANSWERS.items()
    }
    if all(answers.values()):
        return replace(proposal, choices=tuple(Choice(label, action) for label, action in answers.items()))
    body = f"Hello,\n\nThanks for the invitation. I will be there.\n\n{scope.config.me.name}".rstrip()
    return replace(proposal, action=scope.router.mail(db, organizer, {"subject": f"Re: {record.title}", "body": body}))


def requests(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    for record in watching.open_requests(db):
        assert record.request
        request, action = record.request, record.request.action
        why = request.why[:1].upper() + request.why[1:].rstrip(".") + f" ({record.source})."
        if action and scope.gate.refusal(db, action):
            action, why = None, f"{why} Its connector is not trusted to answer, so do that yourself."
        yield Proposal(
            type=request.type,
            cause=f"request {record.source} {record.thread} {record.source_id or record.id}",
            title=record.title or one_line(record.text, 120),
            why=why,
            evidence=(record.id,),
            action=action,
            due=request.due,
            goal=watching.goal_served(db, [record.id]),
            sender=record.author,
            since=record.when,
        )
