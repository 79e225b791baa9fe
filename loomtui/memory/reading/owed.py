"""What is owed: the open commitments, with each reminder folded into the request that it repeats."""

from collections.abc import Callable, Container
from dataclasses import replace
from datetime import datetime

from loomtui.domain import threads
from loomtui.domain.cards import is_overdue
from loomtui.domain.claims import CURRENT, Change, Claim, Direction, Kind, Owed
from loomtui.domain.errors import NotFound
from loomtui.domain.owed import Debt
from loomtui.domain.readings import ActKind
from loomtui.domain.records import Record
from loomtui.domain.text import one_line
from loomtui.memory import rulings
from loomtui.memory.ledger import Ledger
from loomtui.store import audit, claims, correspondents, readings, records, strategy_verdicts
from loomtui.store.db import Db
from loomtui.store.store import Store

_BARE = 4  # words, as in "Yes, will do"


def debts(db: Db, *, asked_of_me: bool = True) -> list[Debt]:
    """The user's own first. On each side, those with a date come first, by that date."""
    open = sorted(claims.having(db, CURRENT, [Kind.COMMITMENT]), key=lambda claim: claim.valid_from)
    open = [claim for claim in open if claim.accepted and (asked_of_me or not claim.asked_of_me)]
    quieted = strategy_verdicts.quieted(db) - readings.lessons(db).keys() if asked_of_me else set()
    open = [claim for claim in open if not (claim.asked_of_me and _all_from(claim, quieted))]
    cited = records.many(db, [claim.sources[0].record for claim in open if claim.sources])
    read = readings.many(db, cited)
    chasing = {id for id, reading in read.items() if any(act.chasing for act in reading.of_kind(ActKind.ASKS))}
    found: dict[str, Debt] = {}
    requests: dict[tuple[Direction, str], list[tuple[str, Record]]] = {}
    for claim in open:
        source = cited[claim.sources[0].record] if claim.sources else None
        debt = _debt(db, claim, source)
        if source and debt.requested:
            earlier = requests.setdefault((debt.direction, debt.address), [])
            if first := _repeated(source, earlier, chasing=source.id in chasing):
                found[first] = _with_reminder(db, found[first], debt)
                continue
            earlier.append((debt.id, source))
        found[debt.id] = debt
    return sorted(found.values(), key=lambda debt: (not debt.by_me, debt.due is None, debt.due or debt.since))


def _all_from(claim: Claim, mails: set[str]) -> bool:
    return bool(claim.sources) and all(quote.record in mails for quote in claim.sources)


def _debt(db: Db, claim: Claim, source: Record | None) -> Debt:
    owed = claim.owed or Owed(Direction.BY_ME)  # The user stated it, so it is theirs.
    nameless = owed.address and owed.person in ("", owed.address)
    return Debt(
        id=claim.id,
        text=claim.text,
        direction=owed.direction,
        person=(correspondents.name_of(db, owed.address) or owed.address) if nameless else owed.person,
        address=owed.address,
        subject=threads.subject(source) if source and source.mail else "",
        due=claim.due,
        sources=claim.sources,
        requested=owed.requested,
        since=claim.valid_from,
        last=claim.valid_from,
        overdue=is_overdue(claim.due, db.now) and not (claim.doubt and claim.doubt.settles),
        doubt=claim.doubt,
        local_only=claim.local_only,
        agrees_to=_request_answered(db, source) if source and _is_bare_promise(claim) else "",
        claims=(claim.id,),
    )


def _is_bare_promise(claim: Claim) -> bool:
    return claim.owed is not None and not claim.owed.requested and len(claim.text.split()) <= _BARE


def _request_answered(db: Db, promise: Record) -> str:
    answered = correspondents.answered_by(db, promise)
    reading = readings.get(db, answered) if answered and not records.get(db, answered).local_only else None
    return next((one_line(act.quote, 160) for act in (reading.of_kind(ActKind.ASKS) if reading else ())), "")


def _repeated(record: Record, earlier: list[tuple[str, Record]], *, chasing: bool) -> str | None:
    """The request that this mail asks for again: one in its thread, or if it reads as a reminder, the only one."""
    others = [(id, source) for id, source in earlier if source.id != record.id]
    in_thread = next((id for id, source in others if threads.continues(record, source)), None)
    return in_thread or (others[0][0] if chasing and len(others) == 1 else None)


def _with_reminder(db: Db, debt: Debt, reminder: Debt) -> Debt:
    due, doubt = reminder.due or debt.due, reminder.doubt
    return replace(
        debt,
        due=due,
        overdue=is_overdue(due, db.now) and not (doubt and doubt.settles),
        doubt=doubt,
        sources=tuple(dict.fromkeys((*debt.sources, *reminder.sources))),
        last=reminder.last,
        times=debt.times + (reminder.sources[0].record != debt.sources[-1].record),
        local_only=debt.local_only or reminder.local_only,
        claims=(*debt.claims, reminder.id),
    )


def debt_of(db: Db, id: str) -> Debt:
    if found := next((debt for debt in debts(db) if id in debt.claims), None):
        return found
    raise NotFound(f"{id[:40]} is not an open promise or request. `loomtui owed` lists them.")


def note_answered(db: Db, mails: Container[str], address: str) -> None:
    """A reply to these mails has gone to `address`, so what they asked need not wait for its sent copy to be read."""
    for debt in debts(db):
        answered = debt.address == address.lower() and any(quote.record in mails for quote in debt.sources)
        if answered and debt.by_me and debt.requested:
            for claim in debt.claims:
                rulings.finish(db, claim)


def reschedule(db: Db, id: str, due: datetime | None) -> None:
    claims.update(db, id, due=due, valid_until=None)
    claims.log(db, id, Change.RULED)
    rulings.reviewed(db, id)


class Debts:
    """The service. Each change gives what `Ledger.restore` needs to undo it."""

    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger

    async def every(self) -> list[Debt]:
        await self._ledger.catch_up()
        return await self._store.read(debts)

    async def get(self, id: str) -> Debt:
        return await self._store.read(debt_of, id)

    async def finish(self, id: str) -> list[rulings.Snapshot]:
        return await self._store.write(_rule, id, "done", rulings.finish)

    async def drop(self, id: str) -> list[rulings.Snapshot]:
        return await self._store.write(_rule, id, "dropped", rulings.revoke)

    async def keep(self, id: str) -> list[rulings.Snapshot]:
        """It is still owed, whatever later words seemed to say."""
        return await self._store.write(_rule, id, "reviewed", rulings.reviewed)

    async def move(self, id: str, due: datetime | None) -> Debt:
        await self._store.write(_rule, id, "rescheduled", lambda db, claim: reschedule(db, claim, due))
        return await self.get(id)


def _rule(db: Db, id: str, what: str, ruling: Callable[[Db, str], object]) -> list[rulings.Snapshot]:
    debt = debt_of(db, id)
    before = [saved for claim in debt.claims for saved in rulings.snapshot(db, claim)]
    for claim in debt.claims:
        ruling(db, claim)
    audit.append(db, db.now, f"claim.{what}", "user", debt.id)
    return before
