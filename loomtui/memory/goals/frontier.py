"""The goals and tasks service."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from loomtui.domain.cards import Evidence, Version
from loomtui.domain.claims import FALLEN, Basis, Claim, Kind, Statement
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.goals import Goal, Task, TaskMark, TaskState, Tree
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.memory import evidence, rulings, stating
from loomtui.memory.goals import task_changes, task_undo, tree
from loomtui.memory.goals.task_changes import TaskChange
from loomtui.memory.ledger import Ledger
from loomtui.settings.settings import Settings
from loomtui.store import audit, claims, goals, versions, watching
from loomtui.store.db import Db
from loomtui.store.store import Store


class Frontier:
    def __init__(self, settings: Settings, store: Store, ledger: Ledger) -> None:
        self._settings = settings
        self._store = store
        self._ledger = ledger

    async def tree(self) -> Tree:
        await self._ledger.catch_up()
        return await self._store.read(tree.read)

    async def task(self, id: str) -> Task:
        return await self._store.read(tree.task, id)

    async def evidence(self, id: str) -> list[Evidence]:
        """The claim, the evidence for and against it, and where it came from."""
        return await self._store.read(_evidence, id)

    async def versions(self, id: str) -> list[Version]:
        """A hypothesis's plans, or the work done on a task."""
        return await self._store.read(versions.of, id)

    async def add_goal(
        self, text: str, *, success: Sequence[str] = (), stop: str | None = None, constraints: Iterable[str] = ()
    ) -> Goal:
        def add(db: Db) -> Goal:
            goal = stating.state(db, self._mine(text, Kind.GOAL))
            for constraint in constraints:
                stating.state(db, self._mine(constraint, Kind.CONSTRAINT, under=[goal.id]))
            return _set_terms(db, goal.id, success or None, stop)

        return await self._store.write(add)

    async def set_terms(self, id: str, *, success: Sequence[str] | None = None, stop: str | None = None) -> Goal:
        """`None` leaves a term as it is, and an empty one removes it."""
        return await self._store.write(_set_terms, id, success, stop)

    async def add_under(self, goal: str | None, text: str, *, hypothesis: bool) -> str:
        """A hypothesis, or else a constraint. Returns its id."""
        kind, basis = (Kind.NOTE, Basis.HYPOTHESIS) if hypothesis else (Kind.CONSTRAINT, None)
        return (await self._store.write(stating.state, self._mine(text, kind, [goal] if goal else [], basis))).id

    async def add_task(
        self, text: str, *, under: Iterable[str] = (), due: datetime | None = None, why: str | None = None
    ) -> Task:
        """`under` names its goal or hypothesis, and the tasks that come first."""

        def add(db: Db) -> Task:
            task = stating.state(db, self._mine(text, Kind.TASK, under, due=due))
            if why:
                goals.set_mark(db, task.id, TaskMark(why=one_line(why, 1000)))
            return tree.task(db, task.id)

        return await self._store.write(add)

    async def update(
        self,
        id: str,
        state: TaskState,
        *,
        reply_from: str | None = None,
        ruling_on: str | None = None,
        until: datetime | None = None,
        reason: str | None = None,
        actor: str = "user",
    ) -> Task:
        """A waiting task names what it waits for: a reply, a ruling or a date. It wakes by itself."""
        change = TaskChange(state=state, reason=reason, reply_from=reply_from, ruling_on=ruling_on, until=until)

        def move_on(db: Db) -> Task:
            task_undo.keep(db, task_undo.before(db, id))
            return task_changes.apply(db, id, change, actor, by_user=actor == "user")

        return await self._store.write(move_on)

    async def edit(
        self,
        id: str,
        *,
        text: str | None = None,
        due: datetime | None = None,
        undated: bool = False,
        under: Sequence[str] | None = None,
    ) -> Claim:
        """Rewords, re-dates or moves a task or a goal. New words make a new claim; the old one stays in its history.

        `undated` takes its date away. `under` names what it rests on from now on, which may be nothing.
        """

        def edit(db: Db) -> Claim:
            claim, saved = _editable(db, id), task_undo.before(db, id)
            if text is not None and text.strip() != claim.text:
                claim = _reword(db, claim, text, self._settings.config.me.name or None)
            if due or undated:
                claims.update(db, claim.id, due=due)
            if under is not None:
                _check_parents(db, claim, under)
                task_undo.put_under(db, claim, tuple(under))
            task_undo.keep(db, replace(saved, reworded_as=claim.id if claim.id != id else None))
            audit.append(db, db.now, "task.edited", "user", claim.id)
            return claims.get(db, claim.id)

        return await self._store.write(edit)

    async def delete(self, id: str) -> Claim:
        """Revokes a task or a goal. `undo` brings it back; only `forget` erases."""

        def revoke(db: Db) -> Claim:
            task_undo.keep(db, task_undo.before(db, id))
            audit.append(db, db.now, "task.deleted", "user", id)
            return rulings.revoke(db, _editable(db, id).id)

        return await self._store.write(revoke)

    async def undo(self) -> Claim:
        """Takes back the last `update`, `edit` or `delete`."""
        return await self._store.write(task_undo.undo_last)

    def _mine(
        self, text: str, kind: Kind, under: Iterable[str] = (), basis: Basis | None = None, due: datetime | None = None
    ) -> Statement:
        author = self._settings.config.me.name or None
        return Statement(
            text=text, voice=Voice.USER, author=author, kind=kind, basis=basis, depends_on=tuple(under), due=due
        )


def _editable(db: Db, id: str) -> Claim:
    claim = claims.get(db, id)
    if claim.kind not in (Kind.GOAL, *tree.WORK) or claim.status in FALLEN:
        raise BadInput(f"{id} is not an open task or goal; it is a {claim.kind} that is {claim.status}.")
    return claim


def _reword(db: Db, claim: Claim, text: str, me: str | None) -> Claim:
    """It is still the same task or goal, so what rested on it is not put in doubt."""
    calm = [one.id for one in claims.dependants(db, claim.id) if not one.needs_review]
    new = rulings.restate(db, claim.id, text, me)
    for id in calm:
        claims.update(db, id, review_reason=None)
    return rulings.finish(db, new.id) if claim.done_at else new


def _check_parents(db: Db, claim: Claim, parents: Sequence[str]) -> None:
    below = {claim.id, *(one.id for one in claims.dependants(db, claim.id))}
    for parent in parents:
        if claims.get(db, parent).id in below:
            raise BadInput(f"{claim.id} cannot go under {parent}, which rests on it.")


def _set_terms(db: Db, id: str, success: Sequence[str] | None, stop: str | None) -> Goal:
    def goal() -> Goal:
        if found := next((goal for goal in tree.read(db).goals if goal.id == id), None):
            return found
        raise NotFound(f"{id} is not a current goal. `loomtui goals list` shows them.")

    old = goal()
    criteria = old.success if success is None else [line for text in success if (line := one_line(text, 1000))]
    goals.set_terms(db, id, criteria, old.stop if stop is None else one_line(stop, 1000) or None)
    audit.append(db, db.now, "goal.set", "user", id)
    return goal()


def _evidence(db: Db, id: str) -> list[Evidence]:
    claim = claims.get(db, id)
    bearing = [one.id for _, one in watching.evidence_on(db, id)]
    grounds = [one.id for one in claims.many(db, claim.depends_on).values() if one.kind != Kind.GOAL]
    found = evidence.look_up(db, [id, *bearing, *grounds, *(quote.record for quote in claim.sources)])
    return [one for one in found[1:] if one.label != "statement"]
