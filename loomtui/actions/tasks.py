"""Changes to tasks that a model or another agent makes."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import msgspec

from loomtui.actions.claims import quoted
from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.goals import TaskMark, TaskState
from loomtui.domain.times import moment
from loomtui.memory import rulings
from loomtui.memory.goals import task_changes
from loomtui.memory.goals.task_changes import TaskChange
from loomtui.store import audit, claims, goals
from loomtui.store.db import Db


class WorkOnTask(ActionKind):
    """Never carried out as an action. Its level says whether the background model may work on tasks."""

    name = "task.work"
    effect = Effect.DRAFT
    will = "have a model write an outline, a shortlist or drafts for {target}"


@dataclass(frozen=True, slots=True)
class _Before:
    claims: list[rulings.Snapshot]
    mark: TaskMark
    due: datetime | None


class UpdateTask(ActionKind):
    name = "task.update"
    effect = Effect.DRAFT
    will = "mark {task} as {change}"
    always_a_card = True

    change: TaskChange
    by: str = ""

    def claims_ruled_on(self) -> list[str]:
        return [self.action.target]

    def in_words(self, db: Db) -> dict[str, str]:
        change, words = self.change, []
        if change.state:
            words.append(f"{change.state} ({change.reason})" if change.reason else change.state)
        if change.state is TaskState.WAITING and (awaited := change.reply_from or change.ruling_on):
            words[-1] += f" for {awaited}"
        if change.until:
            words.append(f"until {moment(change.until, db.now)}")
        if change.due:
            words.append(f"due {change.due.astimezone(db.now.tzinfo):%a} {moment(change.due, db.now)}")
        return {"task": quoted(db, [self.action.target]), "change": ", ".join(words), "by": self.by}

    def check(self, db: Db) -> None:
        task_changes.check(db, self.action.target, self.change, by_user=False)

    async def act(self, means: Means, key: str) -> Receipt:
        await means.store.write(task_changes.apply, self.action.target, self.change, self.by, by_user=False)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        if await means.store.read(task_changes.holds, self.action.target, self.change):
            return Receipt(Outcome.VERIFIED, "The task was changed.", reference=self.action.target)
        return Receipt(Outcome.FAILED, "The task was not changed.")

    async def snapshot(self, means: Means) -> _Before:
        def read(db: Db) -> _Before:
            claim = claims.get(db, self.action.target)
            mark = replace(goals.marks(db).get(claim.topic, TaskMark()), reason=None, why=None)  # It keeps no text.
            return _Before(rulings.snapshot(db, claim.id), mark, claim.due)

        return await means.store.read(read)

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        def restore(db: Db) -> None:
            before, claim = msgspec.convert(snapshot, _Before), claims.get(db, self.action.target)
            mark = goals.marks(db).get(claim.topic, TaskMark())
            reason = mark.reason if mark.state is before.mark.state else None
            goals.set_mark(db, claim.id, replace(before.mark, why=mark.why, reason=reason))
            claims.update(db, claim.id, due=before.due)
            rulings.restore(db, before.claims)
            audit.append(db, db.now, "claim.restored", "user", claim.id)

        if snapshot:
            await means.store.write(restore)
