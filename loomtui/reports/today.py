"""Today: the one view of the day that the app's first screen, `loomtui today`, `resume` and the briefs draw on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial

from loomtui.cards import card_writer, upkeep
from loomtui.cards.cards import Cards
from loomtui.connectors.hub import Connectors, ConnectorStatus
from loomtui.domain.agenda import Appointment, midnight, start_words
from loomtui.domain.cards import is_overdue
from loomtui.domain.claims import Claim
from loomtui.domain.goals import Task, TaskState
from loomtui.domain.owed import Debt
from loomtui.domain.records import Record
from loomtui.domain.reports import Line, Part
from loomtui.domain.text import count, one_line
from loomtui.domain.threads import short_name
from loomtui.domain.times import day, span
from loomtui.domain.today import Due, Today
from loomtui.memory import agenda, changes
from loomtui.memory.goals import tree
from loomtui.memory.reading import owed
from loomtui.reports import parts, visits
from loomtui.settings.settings import Settings
from loomtui.store import claims, events, readings, watching
from loomtui.store.db import Db
from loomtui.store.store import Store

_DAY = timedelta(days=1)
_OLD_NEWS = timedelta(hours=3)  # A source that was last read longer ago than this is pointed out.
_READ_FIRST = timedelta(days=30)  # Older mail is read in the background, and changes little about today.
_FIRST_SYNC = timedelta(minutes=5)  # What a source gives this soon after its first record was there all along.
_MOST = 5  # lines of one part
_AHEAD = timedelta(days=7)  # A task is listed from this long before its date.


class Todays:
    def __init__(self, settings: Settings, store: Store, cards: Cards, connectors: Connectors) -> None:
        self._settings = settings
        self._store = store
        self._cards = cards
        self._connectors = connectors

    async def visit(self) -> datetime:
        """Notes that the user is looking now. Gives the time from which what changed is news to them."""
        since = await self._store.read(visits.news_since)
        await self._store.write(visits.note)
        return since

    async def build(self, since: datetime | None = None, *, most: int = _MOST) -> Today:
        """Each part holds its first `most` lines."""
        await self._cards.refresh()
        today = await self._store.read(read, since or await self._store.read(visits.news_since), most)
        sources = await self._connectors.status()
        unread = await self._store.read(readings.count_unread, today.now - _READ_FIRST)
        behind = any(not one.ok or not one.last_sync or today.now - one.last_sync > _OLD_NEWS for one in sources)
        return replace(today, freshness=_freshness(sources, unread, today.now), behind=behind)


def read(db: Db, since: datetime, most: int = _MOST) -> Today:
    now, start = db.now, midnight(db.now)
    waiting = [card_writer.worded(db, card) for card in upkeep.waiting(db)]
    card_for = {id: card.id for card in reversed(waiting) for id in card.evidence}
    debts, frontier = owed.debts(db), tree.read(db)
    in_debts = {id for debt in debts for id in debt.claims}
    tasks = [task for task in frontier.tasks if task.id not in in_debts and _is_due(task, start + _DAY + _AHEAD)]
    tasks.sort(key=lambda task: task.due or now)
    doubted = [claim for claim in watching.to_review(db) if claim.current and claim.id not in in_debts]
    doubts = [_doubt(db, claim, card_for.get(claim.id)) for claim in sorted(doubted, key=_latest_doubt)]
    told = in_debts | {claim.id for claim in doubted}
    changed = [line for line in _news(db, since) if line.id not in told]
    debt_lines = {debt.id: _debt(debt, now, card_for) for debt in debts}
    task_lines = [_task(task, now, card_for.get(task.id)) for task in tasks]
    places = {card.id: place for place, card in enumerate(waiting)}
    pressing = _threads_in_turn(sorted(debts, key=lambda debt: _pressure(debt, now, places, debt_lines[debt.id].card)))
    step = parts.next_step(frontier, waiting, [*(debt_lines[debt.id] for debt in pressing), *task_lines], now)
    under_next = {line.claim for line in step.lines if line.claim}

    def part(name: str, title: str, lines: Iterable[Line]) -> Part:
        return parts.part(name, title, (line for line in lines if line.id not in under_next), most)

    found = (
        parts.calendar(db, "Today", start, start + _DAY),
        step,
        part("i_owe", "I owe", (debt_lines[debt.id] for debt in pressing if debt.by_me)),
        part("tasks_due", "Due", task_lines),
        part("owed", "Owed to me", (debt_lines[debt.id] for debt in pressing if not debt.by_me)),
        part("doubts", "May no longer hold", doubts),
        part("changed", f"What changed since {_since_words(since, now)}", changed),
    )
    return Today(
        now=now,
        since=since,
        events=tuple(agenda.between(db, start, start + _DAY)),
        due=tuple(sorted(_due(debts, tasks, now), key=lambda one: one.due, reverse=True)),
        cards=tuple(waiting),
        changed=tuple(changed),
        doubts=tuple(doubts),
        owed=tuple(debts),
        parts=found,
    )


def _latest_doubt(claim: Claim) -> float:
    return -claim.doubt.time.timestamp() if claim.doubt else 0


def _is_due(task: Task, before: datetime) -> bool:
    return task.state is not TaskState.DONE and task.due is not None and task.due < before


def _due(debts: Sequence[Debt], tasks: Sequence[Task], now: datetime) -> Iterator[Due]:
    for debt in debts:
        if debt.due and debt.due < midnight(now) + _DAY:
            yield Due(
                id=debt.id,
                text=debt.text,
                due=debt.due,
                overdue=debt.overdue,
                direction=debt.direction,
                person=debt.person,
            )
    for task in tasks:
        if task.due and task.due < midnight(now) + _DAY:
            yield Due(id=task.id, text=task.text, due=task.due, overdue=is_overdue(task.due, now))


def _pressure(debt: Debt, now: datetime, places: dict[str, int], card: str | None) -> tuple[bool, int, float]:
    """What is due today comes first, and then the order of the cards, which knows the stakes."""
    today = debt.due is not None and midnight(debt.due.astimezone(now.tzinfo)) == midnight(now)
    coming = debt.due is not None and now < debt.due < now + _AHEAD  # It has no card yet, and still matters.
    place = places.get(card or "", _MOST if coming else len(places))
    return not today, place, (debt.due or debt.since + 365 * _DAY).timestamp()


def _threads_in_turn(debts: Sequence[Debt]) -> list[Debt]:
    """Every thread shows one line before any shows a second, so that one long exchange cannot fill the screen."""
    seen = Counter[tuple[str, str]]()
    turns = {}
    for debt in debts:
        thread = debt.direction, debt.subject or debt.id
        turns[debt.id] = seen[thread]
        seen[thread] += 1
    return sorted(debts, key=lambda debt: turns[debt.id])


def _debt(debt: Debt, now: datetime, card_for: dict[str, str]) -> Line:
    ids = [*debt.claims, *(quote.record for quote in reversed(debt.sources))]
    card = next((card_for[id] for id in ids if id in card_for), None)
    words = one_line(debt.briefly, 220)
    who = short_name(debt.person)
    if who and debt.in_my_words:
        who = f"To {who}"
    note = debt.timing(now)
    return Line.noted(
        f"{who}: {words}" if who else words, note, debt.id, alert=debt.overdue or "today" in note, card=card
    )


def _task(task: Task, now: datetime, card: str | None) -> Line:
    assert task.due
    late = (now.date() - task.due.date()).days
    note = f"{count(late, 'day')} late" if late > 0 else f"due {day(task.due, now)}" if late else "due today"
    return Line.noted(one_line(task.text, 160), note, task.id, alert=late >= 0, card=card)


def _doubt(db: Db, claim: Claim, card: str | None) -> Line:
    words = f"“{one_line(claim.titled, 100).rstrip('.')}”"
    if not claim.doubt:
        return Line.noted(words, "its grounds changed", claim.id, card=card)
    who = short_name(claim.doubt.author or "") or "A note"
    more = [f"{who}: “{one_line(claim.doubt.quote, 400)}” [{claim.doubt.record}]"]
    if resting := [one for one in claims.dependants(db, claim.id) if one.current]:
        others = f" and {len(resting) - 1} more rest" if resting[1:] else " rests"
        more.append(f"“{one_line(resting[0].text, 80)}” [{resting[0].id}]{others} on it")
    body = f"{words} may have changed"
    return Line(f"{body}. {'; '.join(more)}", claim.id, body, card=card, more=tuple(more))


def _news(db: Db, since: datetime) -> Iterator[Line]:
    """An event has a claim too, which adds nothing if its move is told, or if it was only read for the first time."""
    moved = agenda.moved_since(db, since)
    told, first_read = {event.uid for event in moved}, cache(partial(events.first_read, db))

    def no_news(record: Record) -> bool:
        if record.event is None or record.event.cancelled:
            return False
        there_before = record.learned < first_read(record.source) + _FIRST_SYNC
        return record.event.uid in told or (there_before and len(events.versions(db, [record])) == 1)

    yield from _moved(db, moved)
    yield from changes.between(db, since, no_news=no_news)


def _moved(db: Db, moved: Iterable[Appointment]) -> Iterator[Line]:
    for event in moved:
        assert event.moved_from
        new, old = (start_words(time, db.now, all_day=event.all_day) for time in (event.start, event.moved_from))
        yield Line(f"{one_line(event.title, 100)} moved to {new}, from {old}", event.id)


def _since_words(since: datetime, now: datetime) -> str:
    days = (now.date() - since.astimezone(now.tzinfo).date()).days
    if days < 2:
        return "yesterday" if days == 1 else "this morning"
    return f"{since.astimezone(now.tzinfo):%A}" if days < 7 else day(since, now)


def _freshness(sources: Sequence[ConnectorStatus], unread: int, now: datetime) -> str:
    facts = [f"{source.name} is failing" for source in sources if not source.ok]
    working = [source for source in sources if source.ok]
    if not sources:
        facts.append("no mail connected")
    elif any(source.last_sync is None for source in working):
        facts.append("not synced yet")
    elif times := [source.last_sync for source in working if source.last_sync]:
        age = (now - min(times)).total_seconds()
        facts.append("synced just now" if age < 60 else f"synced {span(age)} ago")
    if unread:
        facts.append(f"{unread:,} still to read")
    return " · ".join(facts)
