"""Moves a task on, or gives it a new date. For use inside a read or a write."""

from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.claims import Claim, Status
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.goals import Task, TaskState
from loomtui.domain.text import one_line
from loomtui.memory import rulings, standing
from loomtui.memory.goals import tree
from loomtui.store import audit, cards, claims
from loomtui.store.db import Db


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskChange:
    """A waiting task names what it waits for: a reply, a ruling or a date. It then wakes by itself."""

    state: TaskState | None = None
    due: datetime | None = None
    reason: str | None = None
    reply_from: str | None = None
    ruling_on: str | None = None
    until: datetime | None = None


def check(db: Db, id: str, change: TaskChange, *, by_user: bool) -> Claim:
    """Raises if the change cannot be made."""
    if not (change.state or change.due):
        raise BadInput("Give the task a state, or a date when it is due.")
    if (change.state is TaskState.WAITING) != bool(change.reply_from or change.ruling_on or change.until):
        raise BadInput("A task waits for a reply from an address, a ruling on a card or a date; no other state does.")
    if change.reply_from and "@" not in change.reply_from:
        raise BadInput(f"{one_line(change.reply_from, 60)!r} is not a mail address.")
    if change.ruling_on:
        cards.get(db, change.ruling_on)
    claim = tree.task(db, id).claim
    if not by_user and (not claim.accepted or claim.needs_review):
        raise Refused(f"{id} waits for the user's ruling.")
    return claim


def apply(db: Db, id: str, change: TaskChange, actor: str, *, by_user: bool) -> Task:
    standing.catch_up(db)
    claim = check(db, id, change, by_user=by_user)
    if not claim.accepted:
        rulings.accept(db, id)
    elif claim.needs_review:
        rulings.reviewed(db, id)  # Moving it on is the user's word that it still stands.
    if change.due:
        claims.update(db, id, due=change.due)
    if change.state is TaskState.DONE:
        rulings.finish(db, id)
    elif change.state:
        claims.update(db, id, done_at=None)
        standing.settle(db, claim.topic)
        tree.mark(
            db,
            id,
            change.state,
            reply_from=change.reply_from and one_line(change.reply_from, 320).lower(),
            ruling_on=change.ruling_on,
            until=change.until,
            reason=change.reason and one_line(change.reason, 1000),
        )
    audit.append(db, db.now, f"task.{change.state or 'due'}", actor, id)
    return tree.task(db, id)


def holds(db: Db, id: str, change: TaskChange) -> bool:
    """Whether the task is as the change would leave it."""
    task = tree.task(db, id)
    state = TaskState.DONE if task.claim.status is Status.DONE else task.mark.state
    return change.state in (None, state) and change.due in (None, task.due)
