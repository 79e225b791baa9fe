"""Mail that waits for the user's answer, and the user's mail that waits for someone else's."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from loomtui.cards.watchers.asking import greets_another, question_in
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain import letters
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.goals import TaskState
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Mail, Record
from loomtui.domain.text import folded, one_line
from loomtui.domain.times import day
from loomtui.memory.curation.dates import deadline
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import claims, goals, records, watching
from loomtui.store.db import Db

RECENT = timedelta(days=14)
_PREFIX = re.compile(r"(?i)(?:(?:re|aw|sv|antw|回复) ?[:：] *){1,20}")
_FORWARD = re.compile(r"(?i)(?:fwd?|wg|tr) ?:")
_UNATTENDED = re.compile(r"(?i)(?:no|do.?not).?reply|^(?:mailer-daemon|postmaster|notifications?|bounces?)[@+-]")
_NO_MAIL = Mail()


def replies(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    me = scope.config.me
    asking = [(record, question) for record in _candidates(db, scope, open) if (question := _asks_me(record, me))]
    if not asking:
        return
    own = watching.mail_from(db, me.addresses, min(record.when for record, _ in asking))
    answers = _Answers(own)
    threads: dict[str, list[tuple[Record, str]]] = {}
    for record, question in asking:
        if not answers.to(record):
            threads.setdefault(record.thread or record.id, []).append((record, question))
    for thread, unanswered in threads.items():
        record, question = unanswered[-1]
        mail, ids = _mail(record), tuple(earlier.id for earlier, _ in unanswered[::-1])
        why = f"{_name(record)} asked you on {day(record.when, db.now)}, and still waits: “{one_line(question, 300)}”"
        if mail.reply_to not in (None, mail.sender):
            why += f"\nIt came from {mail.sender}, but asks for replies at {mail.reply_to}."
        body = _frame(_name(record), "Thanks for your message. I will get back to you on it.", me)
        dates = [claim.due for claim in claims.quoting(db, ids) if claim.current] + [deadline(question, record)]
        yield Proposal(
            type="reply",
            cause=f"reply {mail.message_id or record.id}",
            series=thread,
            title=record.title or "(no subject)",
            why=why,
            evidence=ids,
            action=_reply(db, scope, record, body),
            due=min(filter(None, dates), default=None),
            goal=watching.goal_served(db, ids),
            sender=mail.sender,
            since=record.when,
        )


def follow_ups(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """Only for mail in the user's own sent folder, since anyone can write the user's address in a From line."""
    me, patience = scope.config.me, timedelta(days=scope.config.loop.follow_up_days)
    latest = {record.thread or record.id: record for record in _candidates(db, scope, open) if _mail(record).sent}
    tracked = {mark.reply_from for mark in goals.marks(db).values() if mark.until}  # Their tasks follow them up.
    for thread, record in latest.items():
        others = [address for address in _mail(record).to if not me.owns(address)]
        if db.now - record.when < patience or not others or others[0] in tracked or _UNATTENDED.search(others[0]):
            continue
        if not (question := question_in(record.text, record.author)):
            continue
        later = [*records.in_thread(db, thread), *watching.mail_from(db, others, record.when)]
        if any(other.when > record.when and _continues(other, record) for other in later):
            continue
        yield Proposal(
            type="follow-up",
            cause=f"follow-up {_mail(record).message_id or record.id}",
            series=thread,
            title=record.title or "(no subject)",
            why=f"You asked {others[0]} on {day(record.when, db.now)}, and have no answer: “{one_line(question, 300)}”",
            evidence=(record.id,),
            action=_reply(db, scope, record, _frame("", "Have you had a chance to look at this?", me)),
            priority=3,
            goal=watching.goal_served(db, [record.id]),
            sender=others[0],
            since=record.when,
        )


def silent_contacts(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """Tasks that wait for a reply which has not come by their date."""
    for topic, mark in goals.marks(db).items():
        if mark.state is not TaskState.WAITING or not (mark.reply_from and mark.since and mark.until):
            continue
        task = next((claim for claim in claims.on_topic(db, topic) if claim.current), None)
        if task is None or mark.until > db.now or watching.reply_from(db, mark.reply_from, mark.since):
            continue
        body = _frame("", "Have you had a chance to look at my last message?", scope.config.me)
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
    if scope.ticking:
        recent = watching.personal_mail(db, start)
    else:
        threads = {record.thread for record in anchors.values() if record.thread}
        recent = [record for thread in threads for record in records.in_thread(db, thread)]
    found = anchors | {r.id: r for r in recent if r.kind == "mail" and r.time and start <= r.time <= end}
    return sorted(found.values(), key=_in_order)


def _in_order(record: Record) -> tuple[datetime, int]:
    return record.when, int(record.id[1:])


def _asks_me(record: Record, me: MeConfig) -> str | None:
    mail = _mail(record)
    if mail.bulk or mail.sent or not mail.sender or me.owns(mail.sender) or not any(map(me.owns, mail.to)):
        return None
    if _UNATTENDED.search(mail.reply_to or mail.sender) or (len(mail.to) > 1 and greets_another(record.text, me.name)):
        return None
    subject = record.title or ""
    # A question in the subject belongs to the thread's first mail.
    inherited = mail.in_reply_to or _PREFIX.match(subject) or _FORWARD.match(subject)
    return question_in(record.text, record.author) or (None if inherited else question_in(subject))


class _Answers:
    """The user's own mail, indexed by what it could answer."""

    def __init__(self, own: Iterable[Record]) -> None:
        self._direct: set[str | None] = set()
        self._by_recipient: dict[str, list[Record]] = {}
        for record in own:
            mail = _mail(record)
            if mail.bulk:
                continue
            if mail.in_reply_to and not _FORWARD.match(record.title or ""):
                self._direct.add(mail.in_reply_to)
            for address in (*mail.to, *mail.cc):
                self._by_recipient.setdefault(address, []).append(record)

    def to(self, asked: Record) -> bool:
        mail = _mail(asked)
        written = [record for who in {mail.sender, mail.reply_to or ""} for record in self._by_recipient.get(who, ())]
        return mail.message_id in self._direct or any(r.when >= asked.when and _continues(r, asked) for r in written)


def _continues(later: Record, earlier: Record) -> bool:
    mail, id = _mail(later), _mail(earlier).message_id
    if mail.bulk:
        return False  # An out-of-office note answers nothing.
    if (later.thread and later.thread == earlier.thread) or (id and id in (mail.in_reply_to, *mail.references)):
        return True
    # Some programs drop the threading headers.
    return bool(_PREFIX.match(later.title or "")) and folded(_topic(later)) == folded(_topic(earlier))


def _topic(record: Record) -> str:
    subject = one_line(record.title or "", 300)
    return subject[prefix.end() :] if (prefix := _PREFIX.match(subject)) else subject


def _reply(db: Db, scope: Scope, record: Record, body: str) -> Action:
    return scope.router.mail(db, *letters.reply(record, scope.config.me.owns, body), record.source)


def _mail(record: Record) -> Mail:
    return record.mail or _NO_MAIL


def _name(record: Record) -> str:
    return one_line((record.author or "").partition("<")[0], 60).strip('" ') or _mail(record).sender


def _frame(name: str, words: str, me: MeConfig) -> str:
    """A draft that is true as it stands and answers nothing, for the user or a model to fill in."""
    first = next(iter(name.rpartition(",")[2].split()), "")
    greeting = f"Hi {first}," if first.replace("-", "").isalpha() else "Hello,"
    return f"{greeting}\n\n{words}\n\n{me.name}".rstrip()
