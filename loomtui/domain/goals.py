"""Goals, and the frontier of tasks under them. Both are claims; these values add what a claim does not hold."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from loomtui.domain.claims import Claim
from loomtui.domain.plain import PRIVATE


class TaskState(StrEnum):
    DOING = "doing"
    NEXT = "next"
    WAITING = "waiting"
    BLOCKED = "blocked"
    DONE = "done"


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskMark:
    """What was last said of a task. Its state is worked out from this, so a wait ends without anyone's help."""

    state: TaskState = TaskState.NEXT
    since: datetime | None = None
    reply_from: str | None = None  # waiting for mail from this address
    ruling_on: str | None = None  # waiting for this card
    until: datetime | None = None  # waiting for this date; with `reply_from`, when to follow up
    reason: str | None = None
    why: str | None = None  # why the task exists
    work: str | None = None  # outline, shortlist or outreach: what a model may do of it by itself


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    id: str
    text: str
    state: TaskState
    detail: str  # what it waits for, what blocks it, or what woke it
    why: str
    goal: str | None
    hypothesis: str | None  # the one that it tests
    after: tuple[str, ...]  # the tasks that come first
    due: datetime | None
    evidence: tuple[str, ...]
    claim: Claim = field(metadata=PRIVATE)
    mark: TaskMark = field(metadata=PRIVATE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    id: str
    text: str
    success: tuple[str, ...] = ()
    stop: str | None = None
    constraints: tuple[Claim, ...] = ()
    hypotheses: tuple[Claim, ...] = ()
    tasks: tuple[Task, ...] = ()
    claim: Claim = field(metadata=PRIVATE)


@dataclass(frozen=True, slots=True)
class Tree:
    goals: tuple[Goal, ...]
    tasks: tuple[Task, ...]  # all of them, under a goal or not, in the order to take them
    hypotheses: tuple[Claim, ...]

    @property
    def next(self) -> Task | None:
        return next((task for task in self.tasks if task.state in (TaskState.DOING, TaskState.NEXT)), None)
