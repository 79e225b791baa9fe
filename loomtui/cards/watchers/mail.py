"""Mail that waits for the user, and tasks that wait for someone's mail."""

from collections.abc import Iterator
from datetime import timedelta

from loomtui.cards import verdicts
from loomtui.cards.verdicts import Triaged
from loomtui.cards.watchers import stock_mail
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain import threads
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.goals import TaskState
from loomtui.domain.ids import IdKind
from loomtui.domain.readings import ActKind, Needs, Origin
from loomtui.domain.records import Record
from loomtui.domain.text import one_line
from loomtui.domain.times import day
from loomtui.domain.triage import BY_STRATEGY, YOU
from loomtui.memory.reading import mail_rulings
from loomtui.sandbox.on_ticks import may_triage
from loomtui.store import claims, goals, readings, records, triage, watching
from loomtui.store.db import Db

RECENT = timedelta(days=30)


def replies(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """One card for each thread in which something still waits."""
    waiting: dict[str, list[Triaged]] = {}
    mails = verdicts.of_mails(db, _candidates(db, scope, open), scope.config.me, unsaved=scope.unsaved)
    triaged, held = {one.record.id: one for one in mails}, _held_for_strategies(scope, mails, open)
    for one in triaged.values():
        if one.waits and one.record.id not in held:
            waiting.setdefault(one.record.thread or one.record.id, []).append(one)
    for thread, unanswered in waiting.items():
        yield _proposal(db, scope, thread, unanswered)
    for card in open:
        latest = triaged.get(card.proposal.evidence[0]) if card.proposal.evidence else None
        if card.proposal.series not in waiting and latest and _outlasts_its_verdict(card, latest):
            yield card.proposal


def _held_for_strategies(scope: Scope, mails: list[Triaged], open: list[Card]) -> set[str]:
    """The mail that gets no card until the strategies have ruled on it, lest one show and then go."""
    carded = {id for card in open for id in card.proposal.evidence}
    unvetted = {one.record.id for one in mails if one.waits and not one.vetted and one.ruled is None} - carded
    return unvetted if unvetted and may_triage(scope.config, scope.paths.strategies) else set()


def _outlasts_its_verdict(card: Card, mail: Triaged) -> bool:
    """A card from an earlier release stays until its mail is read. No reader takes away the user's own draft."""
    return mail.outcome is None and mail.ruled is None and (mail.reading is None or card.drafter == "user")


def _proposal(db: Db, scope: Scope, thread: str, unanswered: list[Triaged]) -> Proposal:
    latest = unanswered[-1]
    record, mail = latest.record, latest.record.mail
    assert mail
    ids = tuple(one.record.id for one in reversed(unanswered))
    weightiest = max((one.verdict for one in reversed(unanswered)), key=lambda verdict: verdict.weight)
    to = mail.reply_to or mail.sender
    automatic = latest.reading is not None and latest.reading.origin is Origin.NOTICE
    answerable = not threads.is_unattended(to) and not (automatic and latest.verdict.needs is Needs.ACTION)
    forward_to = latest.verdict.forward_to
    if latest.verdict.by.startswith(BY_STRATEGY) and latest.verdict.needs is Needs.ACTION:
        answerable = False
    action = _reply(db, scope, record) if answerable else _mark_done(db, ids)
    why = [_asked(db, unanswered, answerable=answerable)]
    if weightiest.reasons:
        why.append(f"Why it matters: {'; '.join(weightiest.reasons)}")
    if answerable and to != mail.sender:
        why.append(f"It came from {mail.sender}, but asks for replies at {to}.")
    if forward_to:
        action, remark = stock_mail.forward(db, scope, record, forward_to)
        why += filter(None, [remark])
    # The user's word makes a new card, even of a mail whose card they had skipped.
    ruled = f" {latest.ruled.timestamp()}" if latest.ruled else ""
    return Proposal(
        type="forward" if forward_to else "reply" if answerable else "action",
        cause=f"reply {mail.message_id or record.id}{ruled}",
        series=thread,
        title=record.title or "(no subject)",
        why="\n".join(why),
        evidence=(*ids, *triage.unread_in(db, thread)),  # What has just come in must be seen before a reply goes.
        action=action,
        due=next((one.due for one in reversed(unanswered) if one.due), None),
        priority=min(one.verdict.priority for one in unanswered),
        weight=weightiest.weight,
        goal=watching.goal_served(db, ids),
        sender=mail.sender,
        since=record.when,
    )


def _asked(db: Db, unanswered: list[Triaged], *, answerable: bool) -> str:
    """Who asked what. A reminder seldom says what it is about, so the first request is quoted in its place."""
    first, last = unanswered[0], unanswered[-1]
    reminding = last.reading is not None and any(act.chasing for act in last.reading.of_kind(ActKind.ASKS))
    words = one_line((first if reminding else last).verdict.why, 320)
    name, when = threads.sender_name(last.record), day(first.record.when, db.now)
    if last.verdict.by == YOU and not (last.reading and last.reading.needs is not Needs.NOTHING):
        return f"You said that this mail of {when} from {name} needs you."
    if last.verdict.by.startswith(BY_STRATEGY):
        return f"{name} wrote on {when}. Your {last.verdict.by} says: {one_line(last.verdict.why, 320)}"
    if not answerable:
        return f"A notice of {when} from {name} needs you to act: {words}"
    if last.reading and not last.reading.of_kind(ActKind.ASKS) and last.verdict.by == last.reading.reader:
        return f"{name} wrote on {day(last.record.when, db.now)}: {words}"
    again = f" and again on {day(last.record.when, db.now)}" if first is not last else ""
    return f"{name} asked you on {when}{again}, and still waits: {words}"


def _reply(db: Db, scope: Scope, record: Record) -> Action:
    words = "Thanks for your message. I will get back to you on it."
    return stock_mail.reply(db, scope, record, stock_mail.letter(threads.sender_name(record), words, scope.config.me))


def _mark_done(db: Db, ids: tuple[str, ...]) -> Action | None:
    open = [claim.id for claim in mail_rulings.requests_in(db, ids) if claim.current]
    return Action("owed.finish", open[0], {"reminders": open[1:]}) if open else None


def silent_contacts(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """Tasks that wait for a reply which has not come by their date."""
    for topic, mark in goals.marks(db).items():
        if mark.state is not TaskState.WAITING or not (mark.reply_from and mark.since and mark.until):
            continue
        task = next((claim for claim in claims.on_topic(db, topic) if claim.current), None)
        if task is None or mark.until > db.now or watching.reply_from(db, mark.reply_from, mark.since):
            continue
        body = stock_mail.letter("", "Have you had a chance to look at my last message?", scope.config.me)
        yield Proposal(
            type="follow-up",
            cause=f"silence {task.id} {mark.since.timestamp()}",
            title=f"No reply from {mark.reply_from}: {task.text}",
            why=f"Task {task.id} has waited for this reply since {day(mark.since, db.now)}.",
            evidence=(task.id,),
            action=scope.router.mail(db, mark.reply_from, {"subject": "Following up", "body": body}),
            goal=watching.goal_served(db, [task.id]),
            task=task.id,
            sender=mark.reply_from,
        )


def _candidates(db: Db, scope: Scope, open: list[Card]) -> list[Record]:
    """Recent mail, and the mail of open cards however old: age keeps a card from being made, but closes none."""
    anchors = records.many(db, [id for card in open for id in card.proposal.evidence if IdKind.RECORD.owns(id)])
    start, end = db.now - RECENT, db.now + timedelta(days=1)
    recent = triage.needing(db, start, end)
    if scope.ticking:
        ruled = [id for id, lesson in readings.lessons(db).items() if lesson.time >= start]
        recent += records.many(db, [*ruled, *scope.unsaved]).values()
    else:
        carded = {record.thread for record in anchors.values()}
        recent = [record for record in recent if record.thread and record.thread in carded]
    found = anchors | {record.id: record for record in recent}
    return sorted((one for one in found.values() if one.mail), key=lambda one: (one.when, int(one.id[1:])))
