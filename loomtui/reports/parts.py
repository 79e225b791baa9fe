"""The paragraphs that `resume` and the briefs are put together from."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from loomtui.domain.agenda import start_words
from loomtui.domain.cards import Card
from loomtui.domain.claims import Basis, Claim, Kind
from loomtui.domain.goals import TaskState, Tree
from loomtui.domain.reports import Line, Part
from loomtui.domain.text import count, one_line
from loomtui.domain.times import day
from loomtui.memory import agenda
from loomtui.store import cards, watching
from loomtui.store.db import Db

_URGENT = 3  # cards under "Next"


def part(name: str, title: str, lines: Iterable[Line], most: int = 6) -> Part:
    lines = list(lines)
    return Part(name, title, tuple(lines[:most]), max(0, len(lines) - most))


def untold(whole: Part, told: Container[str]) -> Part:
    """Without the lines whose subject, or whose card, another part has named."""
    return replace(whole, lines=tuple(line for line in whole.lines if line.id not in told and line.card not in told))


def goals(tree: Tree) -> Part:
    lines = []
    for goal in tree.goals:
        terms = [f"Success: {'; '.join(goal.success)}."] if goal.success else []
        terms += [f"Stop: {goal.stop}."] if goal.stop else []
        text = goal.text.rstrip(".") + (f" ({goal.claim.remark})" if goal.claim.remark else "")
        lines.append(Line(one_line(" ".join([text + "." * bool(terms), *terms]), 500), goal.id))
    return part("goals", "Your goal" if len(lines) == 1 else "Your goals", lines, 20)


def holding(db: Db, told: Container[str] = ()) -> Part:
    def line(claim: Claim) -> Line:
        notes = [claim.kind, day(claim.valid_from, db.now), claim.remark, claim.caveat]
        notes.append("hypothesis" * (claim.basis is Basis.HYPOTHESIS))
        return Line(f"{one_line(claim.titled, 160)} ({', '.join(filter(None, notes))})", claim.id)

    found = watching.latest(db, (Kind.DECISION, Kind.CONSTRAINT), 500)
    sure = [claim for claim in found if claim.id not in told and not claim.doubt]
    return part("holds", "What still holds", map(line, sure), 8)


def hypotheses(tree: Tree, told: Container[str] = ()) -> Part:
    untold = (claim for claim in tree.hypotheses if claim.id not in told)
    lines = (Line(f"{c.supports} for, {c.weakens} against: {one_line(c.text, 160)}", c.id) for c in untold)
    return part("hypotheses", "Hypotheses, not yet proven", lines, 4)


def next_step(tree: Tree, waiting: Sequence[Card], work: Sequence[Line], now: datetime) -> Part:
    """The urgent cards, and the next task. Where a line of `work` stands for one of them, it lends its words."""
    urgent = [card for card in waiting[:_URGENT] if card.priority == 0] or list(waiting[: not tree.next])
    lines = []
    for card in urgent:
        words, why = _card_words(card), one_line(card.why.partition("\n")[0], 200)
        quote = why[why.find("“") :].strip("“”") if "“" in why else ""
        line = Line(f"{words}. Why: {why}", card.id, f"{words} · {quote}" if quote else words, card.timing(now))
        same = next((one for one in work if one.card == card.id), None)
        lines.append(_worded_as(replace(line, alert=card.priority == 0), same))
    if (task := tree.next) and not any(task.id in card.evidence for card in urgent):
        reasons = [task.detail, f"it is due on {day(task.due, now)}" if task.due else "", task.why]
        words, why = one_line(task.text, 160).rstrip("."), one_line("; ".join(filter(None, reasons)), 240)
        line = Line(f"{words}. Why: {why}", task.id, words, f"due {day(task.due, now)}" if task.due else "")
        lines.append(_worded_as(line, next((one for one in work if one.id == task.id), None)))
    return part("next", "Next", lines)


def _worded_as(line: Line, other: Line | None) -> Line:
    return replace(other, text=line.text, id=line.id, claim=other.id) if other else line


def _card_words(card: Card) -> str:
    title = one_line(card.title, 100).rstrip(".")
    return f"{card.who}: {title}" if card.who and not card.is_group else title


def waiting_cards(waiting: Sequence[Card], now: datetime, told: Container[str] = (), most: int = 5) -> Part:
    others = [card for card in waiting if card.id not in told] or waiting
    lines = (Line.noted(_card_words(card), card.timing(now), card.id) for card in others)
    return part("waiting", f"Waiting for you: {count(len(waiting), 'card')}", lines, most)


def held_up(tree: Tree) -> Part:
    stuck = [task for task in tree.tasks if task.state is TaskState.BLOCKED or task.mark.reply_from]
    lines = (
        Line(f"{one_line(task.text, 120)} ({task.state}: {one_line(task.detail, 120)})", task.id)
        for task in stuck
        if task.state in (TaskState.BLOCKED, TaskState.WAITING)
    )
    return part("held_up", "Held up", lines, 4)


def calendar(db: Db, title: str, start: datetime, end: datetime) -> Part:
    events = agenda.between(db, start, end)
    titles, one_day = {event.id: event.title for event in events}, end - start < timedelta(hours=26)
    lines = []
    for event in events if one_day else agenda.once_each(events):
        when = "all day" if event.all_day else f"{event.start:%H:%M}"
        when = when if one_day else start_words(event.start, db.now, all_day=event.all_day)
        clashing = [f"{one_line(titles.get(id, 'another event'), 30)} [{id}]" for id in event.clashes]
        note = f"! clashes: {', '.join(clashing)}" if clashing else ""
        lines.append(Line.noted(f"{when} {one_line(event.title, 100)}", note, event.id, alert=bool(clashing)))
    return part("calendar", title, lines, 12)


def receipts(db: Db, since: datetime) -> Part:
    ruled = [card for card in cards.history(db, since=since) if card.status in ("approved", "skipped")]
    lines = (Line(f"{card.standing}: {one_line(card.title, 100)}", card.id) for card in ruled)
    return part("ruled", f"You ruled on {count(len(ruled), 'card')}", lines)
