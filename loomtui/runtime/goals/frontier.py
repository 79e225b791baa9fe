"""The goals and tasks service."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from loomtui.domain.cards import Evidence, Version
from loomtui.domain.claims import Basis, Kind, Statement
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.goals import Goal, Task, TaskMark, TaskState, Tree
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.memory import rulings, standing, stating
from loomtui.runtime.cards import evidence
from loomtui.runtime.goals import tree
from loomtui.store import audit, cards, claims, goals, versions, watching
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


class Frontier:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._store = runtime.store

    async def tree(self) -> Tree:
        await self._runtime.memory.claims.catch_up()
        return await self._store.read(tree.read)

    async def task(self, id: str) -> Task:
        return await self._store.read(_task, id)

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
            return _task(db, task.id)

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
        if (state is TaskState.WAITING) != bool(reply_from or ruling_on or until):
            raise BadInput(
                "A task waits for a reply from an address, a ruling on a card or a date; no other state does."
            )
        if reply_from and "@" not in reply_from:
            raise BadInput(f"{one_line(reply_from, 60)!r} is not a mail address.")
        address, reason = reply_from and one_line(reply_from, 320).lower(), reason and one_line(reason, 1000)

        def mark(db: Db) -> None:
            if ruling_on:
                cards.get(db, ruling_on)
            tree.mark(db, id, state, reply_from=address, ruling_on=ruling_on, until=until, reason=reason)

        return await self._store.write(_update, id, state, mark, actor)

    def _mine(
        self, text: str, kind: Kind, under: Iterable[str] = (), basis: Basis | None = None, due: datetime | None = None
    ) -> Statement:
        author = self._runtime.settings.config.me.name or None
        return Statement(
            text=text, voice=Voice.USER, author=author, kind=kind, basis=basis, depends_on=tuple(under), due=due
        )


def _task(db: Db, id: str) -> Task:
    claim = claims.get(db, id)
    if task := next((task for task in tree.read(db, also=[claim]).tasks if task.id == id), None):
        return task
    raise NotFound(f"{id} is not an open task; it is a {claim.kind} that is {claim.status}.")


def _update(db: Db, id: str, state: TaskState, mark: Callable[[Db], None], actor: str) -> Task:
    standing.catch_up(db)
    claim = _task(db, id).claim
    if actor != "user" and (not claim.accepted or claim.needs_review):
        raise Refused(f"{id} waits for the user's ruling.")
    if not claim.accepted:
        rulings.accept(db, id)
    elif claim.needs_review:
        rulings.reviewed(db, id)  # Moving it on is the user's word that it still stands.
    if state is TaskState.DONE:
        rulings.finish(db, id)
    else:
        claims.update(db, id, done_at=None)
        standing.settle(db, claim.topic)
        mark(db)
    audit.append(db, db.now, f"task.{state}", actor, id)
    return _task(db, id)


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
