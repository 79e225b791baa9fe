"""Changes to tasks, and to the notes that they came from."""

import asyncio
from typing import Any

import msgspec

from loomtui.actions.claims import quoted
from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.errors import Refused
from loomtui.domain.goals import TaskState
from loomtui.domain.text import one_line
from loomtui.domain.times import moment
from loomtui.memory.goals import boxes, task_changes, task_undo
from loomtui.memory.goals.task_changes import TaskChange
from loomtui.store.db import Db


class WorkOnTask(ActionKind):
    """Never carried out as an action. Its level says whether the background model may work on tasks."""

    name = "task.work"
    effect = Effect.DRAFT
    will = "have a model write an outline, a shortlist or drafts for {target}"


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

    async def snapshot(self, means: Means) -> task_undo.Before:
        return await means.store.read(task_undo.before, self.action.target)

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        if snapshot:
            await means.store.write(task_undo.restore, msgspec.convert(snapshot, task_undo.Before))


class TickBox(ActionKind):
    """Its target is a finished task. The note is found from that, so no proposer can name a file."""

    name = "note.tick"
    effect = Effect.DRAFT
    will = "tick the box of {task} in {note}"

    def in_words(self, db: Db) -> dict[str, str]:
        box = boxes.box_of(db, self.action.target)
        return {"task": quoted(db, [self.action.target]), "note": one_line(box.path.name) if box else "its note"}

    def claims_ruled_on(self) -> list[str]:
        return [self.action.target]

    async def act(self, means: Means, key: str) -> Receipt:
        box = await self._box(means)
        await asyncio.to_thread(boxes.rewrite, box.path, box.open, box.ticked)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        box = await self._box(means)
        if await asyncio.to_thread(boxes.is_ticked, box):
            return Receipt(Outcome.VERIFIED, f"The box is ticked in {box.path}.", "Undo this card to clear it again.")
        return Receipt(Outcome.FAILED, f"The box is not ticked in {box.path}.")

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        box = await self._box(means)
        await asyncio.to_thread(boxes.rewrite, box.path, box.ticked, box.open)

    async def _box(self, means: Means) -> boxes.Box:
        if box := await means.store.read(boxes.box_of, self.action.target):
            return box
        raise Refused("Its note has changed since. Edit the note yourself.")
