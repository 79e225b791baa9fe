"""The paragraphs that `resume` and the briefs are put together from."""

from collections.abc import Container, Iterable, Sequence
from datetime import datetime

from loomtui.domain.cards import Card
from loomtui.domain.claims import Basis, Claim, Kind
from loomtui.domain.goals import TaskState, Tree
from loomtui.domain.owed import Debt
from loomtui.domain.reports import Line, Part
from loomtui.domain.text import count, one_line
from loomtui.domain.times import day, moment
from loomtui.memory import agenda, changes
from loomtui.memory.reading import owed
from loomtui.store import cards, watching
from loomtui.store.db import Db


def _part(name: str, title: str, lines: Iterable[Line], most: int = 6) -> Part:
    lines = list(lines)
    return Part(name, title, tuple(lines[:most]), max(0, len(lines) - most))


def goals(tree: Tree) -> Part:
    lines = []
    for goal in tree.goals:
        terms = [f"Success: {'; '.join(goal.success)}."] if goal.success else []
        terms += [f"Stop: {goal.stop}."] if goal.stop else []
        text = goal.text.rstrip(".") + (f" ({goal.claim.remark})" if goal.claim.remark else "")
        lines.append(Line(one_line(" ".join([text + "." * bool(terms), *terms]), 500), goal.id))
    return _part("goals", "Your goal" if len(lines) == 1 else "Your goals", lines, 20)


def changed(db: Db, since: datetime) -> Part:
    return _part("changed", f"What changed since {day(since, db.now)}", changes.between(db, since), 8)


def holding(db: Db, told: Container[str] = ()) -> Part:
    def line(claim: Claim) -> Line:
        notes = [claim.kind, day(claim.valid_from, db.now), claim.remark, claim.caveat]
        notes.append("hypothesis" * (claim.basis is Basis.HYPOTHESIS))
        return Line(f"{one_line(claim.titled, 160)} ({', '.join(filter(None, notes))})", claim.id)

    found = watching.latest(db, (Kind.DECISION, Kind.CONSTRAINT), 500)
    sure = [claim for claim in found if claim.id not in told and not claim.doubt]
    return _part("holds", "What still holds", map(line, sure), 8)


def doubts(db: Db) -> Part:
    """The claims that later words seem to overturn, the latest doubt first."""
    doubted = [(claim, claim.doubt) for claim in watching.to_review(db) if claim.current and claim.doubt]
    doubted.sort(key=lambda pair: pair[1].time, reverse=True)
    lines = (
        Line(f"{one_line(claim.titled, 120)} ({doubt.told(db.now, 160)})", claim.id)
        for claim, doubt in doubted
        if not doubt.settles
    )
    return _part("doubts", "What may no longer hold", lines, 5)


def owing(db: Db) -> Part:
    """Promises in either direction, and the user's own requests. What others ask of the user is on cards."""
    debts = [debt for debt in owed.debts(db, asked_of_me=False) if debt.person]
    debts.sort(key=lambda debt: (not debt.overdue, debt.due is None))

    def line(debt: Debt) -> Line:
        who = f"You owe {debt.person}" if debt.by_me else f"{debt.person} owes you"
        return Line(f"{one_line(who, 80)}: {one_line(debt.text, 120)} ({debt.timing(db.now)})", debt.id)

    return _part("owed", "Owed", map(line, debts), 4)


def hypotheses(tree: Tree, told: Container[str] = ()) -> Part:
    untold = (claim for claim in tree.hypotheses if claim.id not in told)
    lines = (Line(f"{c.supports} for, {c.weakens} against: {one_line(c.text, 160)}", c.id) for c in untold)
    return _part("hypotheses", "Hypotheses, not yet proven", lines, 4)


def next_step(tree: Tree, waiting: Sequence[Card], now: datetime) -> Part:
    lines = []
    if waiting and (waiting[0].priority == 0 or not tree.next):
        why = one_line(waiting[0].why.partition("\n")[0], 200)
        lines.append(Line(f"Rule on “{one_line(waiting[0].title, 100)}”. Why: {why}", waiting[0].id))
    if (task := tree.next) and not (lines and task.id in waiting[0].evidence):
        reasons = [task.detail, f"it is due on {day(task.due, now)}" if task.due else "", task.why]
        why = one_line("; ".join(filter(None, reasons)), 240)
        lines.append(Line(f"{one_line(task.text, 160).rstrip('.')}. Why: {why}", task.id))
    return _part("next", "Next", lines)


def waiting_cards(waiting: Sequence[Card], now: datetime, told: Container[str] = (), most: int = 5) -> Part:
    def line(card: Card) -> Line:
        timing = f" ({when})" if (when := card.timing(now)) else ""
        return Line(f"P{card.priority} {card.type}: {one_line(card.title, 100)}{timing}", card.id)

    others = [card for card in waiting if card.id not in told] or waiting
    return _part("waiting", f"Waiting for you: {count(len(waiting), 'card')}", map(line, others), most)


def held_up(tree: Tree) -> Part:
    stuck = [task for task in tree.tasks if task.state is TaskState.BLOCKED or task.mark.reply_from]
    lines = (
        Line(f"{one_line(task.text, 120)} ({task.state}: {one_line(task.detail, 120)})", task.id)
        for task in stuck
        if task.state in (TaskState.BLOCKED, TaskState.WAITING)
    )
    return _part("held_up", "Held up", lines, 4)


def calendar(db: Db, title: str, start: datetime, end: datetime) -> Part:
    events = agenda.between(db, start, end)
    lines = (Line(f"{moment(event.start, db.now)} {one_line(event.title, 100)}", event.id) for event in events)
    return _part("calendar", title, lines, 12)


def receipts(db: Db, since: datetime) -> Part:
    ruled = [card for card in cards.history(db, since=since) if card.status in ("approved", "skipped")]
    lines = (Line(f"{card.standing}: {one_line(card.title, 100)}", card.id) for card in ruled)
    return _part("ruled", f"You ruled on {count(len(ruled), 'card')}", lines)
