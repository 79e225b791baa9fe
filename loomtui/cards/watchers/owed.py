"""The user's promises that fall due, and what others owe the user and have not delivered."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from loomtui.cards import verdicts
from loomtui.cards.watchers import stock_mail
from loomtui.cards.watchers.mail import RECENT
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain import threads
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Choice, Proposal
from loomtui.domain.owed import Debt
from loomtui.domain.readings import Needs
from loomtui.domain.records import Record
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY, day, moment
from loomtui.domain.triage import Verdict
from loomtui.memory.reading import owed
from loomtui.store import goals, readings, records, triage, watching
from loomtui.store.db import Db

_NOTICE = timedelta(days=2)
_EXTENSION = timedelta(days=7)
_UNDATED_PROMISE = 2  # times the patience for an answer


def my_promises(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    patience = timedelta(days=scope.config.loop.follow_up_days)
    for debt, source in _from_mail(db, open):
        if not debt.by_me or debt.requested or db.now < (debt.due - _NOTICE if debt.due else debt.since + patience):
            continue
        promised = f"You promised {debt.person} this on {day(debt.since, db.now)}"
        if debt.due:
            why = f"{promised}, for {moment(debt.due, db.now)}, and nothing that you have sent since delivers it."
        else:
            why = f"{promised}, and nothing that you have sent since delivers it."
        update = stock_mail.letter(
            debt.person, "I have not forgotten this, and will get it to you soon.", scope.config.me
        )
        # Counted from its own date, so that the choice does not change from day to day.
        later = _next_date(debt, db.now)
        verdict = _ranked(db, debt, source)
        yield Proposal(
            type="overdue" if debt.overdue else "promise",
            cause=f"promise {debt.id} {debt.due and debt.due.timestamp()} {debt.overdue}",
            series=debt.id,
            title=debt.titled,
            why=why,
            evidence=(debt.id, source.id),
            choices=(
                Choice("It is done", _ruling("finish", debt)),
                Choice(f"Write to {debt.person}", stock_mail.reply(db, scope, source, update)),
                Choice(f"Move it to {day(later, db.now)}", Action("owed.move", debt.id, {"due": later.isoformat()})),
                Choice("Drop it", _ruling("drop", debt)),
            ),
            due=debt.due,
            priority=min(verdict.priority, 2),
            weight=max(verdict.weight, 2.0),  # The user gave their word.
            goal=watching.goal_served(db, [debt.id]),
            sender=debt.address,
            since=debt.since,
        )


def follow_ups(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    """A nudge, for a promise that is late or a request that has had no answer."""
    patience = timedelta(days=scope.config.loop.follow_up_days)
    tracked = {mark.reply_from for mark in goals.marks(db).values() if mark.until}  # Their tasks follow them up.
    conversations: dict[str, list[tuple[Debt, Record]]] = {}
    for debt, source in _from_mail(db, open):
        if not debt.by_me and debt.address not in tracked and not threads.is_unattended(debt.address):
            conversations.setdefault(source.thread or source.id, []).append((debt, source))
    for series, waits in conversations.items():
        # The latest word in a thread sets the pace: a reminder that the user has just sent is given its time.
        newest = max(debt.last for debt, _ in waits)
        for debt, source in waits:
            if debt.last == newest and _has_waited(debt, db.now, patience) and not _answered(db, debt, source):
                yield _nudge(db, scope, debt, source, series)
                break
    # A card from an earlier release stays until its mail is read.
    read = readings.many(db, [id for card in open for id in card.proposal.evidence])
    yield from (card.proposal for card in open if read.keys().isdisjoint(card.proposal.evidence))


def _nudge(db: Db, scope: Scope, debt: Debt, source: Record, series: str) -> Proposal:
    assert source.mail
    quote, since = f"“{one_line(debt.text, 300)}”", day(debt.since, db.now)
    if debt.requested:
        again = f" and again on {day(debt.last, db.now)}" if debt.times > 1 else ""
        why, words = (
            f"You asked {debt.person} on {since}{again}, and have no answer: {quote}",
            "Have you had a chance to look at this?",
        )
    else:
        late = f" It was due on {moment(debt.due, db.now)}." if debt.due else ""
        why, words = f"{debt.person} promised on {since}: {quote}{late}", "Is there any news on this?"
    verdict = _ranked(db, debt, source)
    return Proposal(
        type="follow-up",
        cause=f"follow-up {source.mail.message_id or source.id}",
        series=series,
        title=source.title or "(no subject)",
        why=why,
        evidence=tuple(dict.fromkeys(quote.record for quote in reversed(debt.sources))),
        action=stock_mail.reply(db, scope, source, stock_mail.letter(debt.person, words, scope.config.me)),
        priority=min(3, verdict.priority + (debt.requested or not debt.due)),
        weight=min(verdict.weight, 2.5),
        goal=watching.goal_served(db, [source.id]),
        sender=debt.address,
        since=source.when,
    )


def _from_mail(db: Db, open: list[Card]) -> list[tuple[Debt, Record]]:
    """Each with its latest mail. One that may be settled has the card that asks so, and gets no other."""
    carded = {id for card in open for id in card.proposal.evidence}
    debts = [debt for debt in owed.debts(db, asked_of_me=False) if debt.address and debt.sources and not debt.doubt]
    sources = records.many(db, [debt.sources[-1].record for debt in debts])
    found = [(debt, sources[debt.sources[-1].record]) for debt in debts]
    return [
        (debt, source)
        for debt, source in found
        if source.mail and (db.now - max(debt.last, debt.due or debt.last) <= RECENT or source.id in carded)
    ]


def _has_waited(debt: Debt, now: datetime, patience: timedelta) -> bool:
    if debt.due and debt.due > debt.last:
        return debt.overdue
    return now - debt.last >= patience * (1 if debt.requested else _UNDATED_PROMISE)


def _answered(db: Db, debt: Debt, asked: Record) -> bool:
    """By mail that has come in and has not been read yet."""
    theirs = [
        record for record in watching.mail_from(db, [debt.address], debt.last) if record.mail and not record.mail.bulk
    ]
    read = readings.many(db, [record.id for record in theirs])
    return any(record.id not in read and threads.continues(record, asked) for record in theirs)


def _ranked(db: Db, debt: Debt, source: Record) -> Verdict:
    asker = verdicts.Asker(important=debt.address in triage.important(db))
    return verdicts.ranked(Verdict(needs=Needs.ACTION), readings.get(db, source.id), asker)


def _next_date(debt: Debt, now: datetime) -> datetime:
    later = datetime.combine((debt.due or debt.since) + _EXTENSION, END_OF_DAY, now.tzinfo)
    while later < now:
        later += _EXTENSION
    return later


def _ruling(what: str, debt: Debt) -> Action:
    return Action(f"owed.{what}", debt.id, {"reminders": list(debt.claims[1:])})
