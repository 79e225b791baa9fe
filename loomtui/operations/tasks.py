"""Listing tasks, and moving them on."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta

from loomtui.authority.decision import Decision
from loomtui.domain.actions import Action, Outcome
from loomtui.domain.context import fenced
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.goals import Task, TaskState
from loomtui.domain.guests import Scope
from loomtui.domain.times import END_OF_DAY, moment
from loomtui.memory.goals import tree
from loomtui.memory.goals.task_changes import TaskChange
from loomtui.operations.operation import Arguments, Id, Waiting, When, listed, operation, time_of
from loomtui.run.run import Run


def _line(task: Task, now: datetime) -> str:
    labels = [task.state, f"due {moment(task.due, now)}" if task.due else ""]
    words = " | ".join(filter(None, [task.text, task.detail]))
    return f"[{task.id}] ({', '.join(filter(None, labels))}) {fenced(words, 300)}"


def _list_words(tasks: list[Task], now: datetime) -> str:
    return listed((_line(task, now) for task in tasks), "There are no tasks.")


@operation("tasks_list", Scope.READ, words=_list_words, rank=10)
async def list_tasks(run: Run, args: Arguments) -> list[Task]:
    """The user's tasks in the order to take them, each with its state."""
    return await run.memory.listing(lambda db: tree.read(db).tasks)


class Update(Arguments):
    id: Annotated[Id, Meta(description="A task's id, such as c52")]
    state: TaskState | None = None
    due: When | None = None
    reason: Annotated[str, Meta(description="What blocks it, or a note on progress")] | None = None
    until: When | None = None
    reply_from: Annotated[str, Meta(description="Wait for mail from this address")] | None = None
    ruling_on: Annotated[Id, Meta(description="Wait for the ruling on this card")] | None = None


def _updated_words(task: Task, now: datetime) -> str:
    return f"Done, and shown to the user as a line that they can undo. It is now: {_line(task, now)}"


@operation("tasks_update", Scope.PROPOSE, words=_updated_words, rank=3)
async def update(run: Run, args: Update) -> Task:
    """Finish a task, move it on, or give it a new due date. `waiting` needs `until`, `reply_from` or `ruling_on`."""
    task = await run.memory.task(args.id)
    change = TaskChange(
        state=args.state,
        due=time_of(run, args.due, default=END_OF_DAY),
        reason=args.reason,
        reply_from=args.reply_from,
        ruling_on=args.ruling_on,
        until=time_of(run, args.until),
    )
    action = Action("task.update", task.id, {"change": msgspec.to_builtins(change), "by": run.caller.name})
    verdict = await run.desk.request(action, why=f"Asked for by {run.caller.name}.", evidence=[task.id])
    if verdict.decision is Decision.REFUSE or verdict.card is None:
        raise Refused(verdict.reason)
    if verdict.receipt is None:
        raise Waiting(verdict.card)
    if verdict.receipt.outcome is Outcome.FAILED:
        raise LoomError(verdict.receipt.detail)
    return await run.memory.task(task.id)
