"""Takes back a change to a task or a goal. What is kept for that holds no text, so it may be stored anywhere."""

from dataclasses import dataclass, replace
from datetime import datetime

import msgspec

from loomtui.domain.claims import Claim, Link, Relation
from loomtui.domain.errors import NotFound
from loomtui.domain.goals import TaskMark
from loomtui.memory import rulings
from loomtui.store import audit, claims, goals, meta
from loomtui.store.db import Db

_STACK = "tasks.undo"
_KEPT = 20


@dataclass(frozen=True, slots=True)
class Before:
    id: str
    claims: list[rulings.Snapshot]
    mark: TaskMark
    due: datetime | None
    under: tuple[str, ...]
    reworded_as: str | None = None  # the claim that the change put in its place


def before(db: Db, id: str) -> Before:
    claim = claims.get(db, id)
    mark = replace(goals.marks(db).get(claim.topic, TaskMark()), reason=None, why=None)
    return Before(id, rulings.snapshot(db, id), mark, claim.due, claim.depends_on)


def restore(db: Db, saved: Before) -> Claim:
    claim = claims.get(db, saved.id)
    if mark := goals.marks(db).get(claim.topic):
        reason = mark.reason if mark.state is saved.mark.state else None
        goals.set_mark(db, claim.id, replace(saved.mark, why=mark.why, reason=reason))
    claims.update(db, claim.id, due=saved.due)
    put_under(db, claim, saved.under)
    if saved.reworded_as:
        rulings.take_back(db, saved.reworded_as, saved.claims)
    else:
        rulings.restore(db, saved.claims)
    audit.append(db, db.now, "claim.restored", "user", claim.id)
    return claims.get(db, claim.id)


def put_under(db: Db, claim: Claim, parents: tuple[str, ...]) -> None:
    for old in set(claim.depends_on) - set(parents):
        claims.drop_link(db, Link(claim.id, Relation.DEPENDS_ON, old))
    for parent in claims.many(db, parents):
        claims.add_link(db, Link(claim.id, Relation.DEPENDS_ON, parent))


def keep(db: Db, saved: Before) -> None:
    """Puts one of the user's own changes on the stack that `undo_last` takes from, in whichever process."""
    meta.put(db, _STACK, [*meta.get(db, _STACK, []), msgspec.to_builtins(saved)][-_KEPT:])


def undo_last(db: Db) -> Claim:
    stack = msgspec.convert(meta.get(db, _STACK, []), list[Before])
    present = claims.many(db, [saved.id for saved in stack])
    stack = [saved for saved in stack if saved.id in present]  # The others were forgotten.
    if not stack:
        raise NotFound("There is no change to a task or goal to undo.")
    meta.put(db, _STACK, msgspec.to_builtins(stack[:-1]))
    return restore(db, stack[-1])
