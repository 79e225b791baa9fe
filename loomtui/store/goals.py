"""What goals and tasks hold beyond their claims. A claim that is reworded keeps it, through its topic."""

from collections.abc import Sequence
from dataclasses import replace

from loomtui.domain.goals import TaskMark
from loomtui.domain.ids import IdKind
from loomtui.store.db import Db, from_json, to_json


def set_terms(db: Db, goal: str, success: Sequence[str], stop: str | None) -> None:
    db.run("INSERT OR REPLACE INTO goals VALUES (?, ?, ?)", IdKind.CLAIM.number(goal), "\n".join(success), stop)


def terms(db: Db) -> dict[str, tuple[tuple[str, ...], str | None]]:
    """Success criteria and stop condition, by topic."""
    rows = db.stream("SELECT topic, success, stop FROM goals CROSS JOIN claims ON claims.id = claim ORDER BY claim")
    return {topic: (tuple(success.splitlines()), stop) for topic, success, stop in rows}


def set_mark(db: Db, task: str, mark: TaskMark) -> None:
    bare = to_json(replace(mark, reason=None, why=None))
    db.run("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?)", IdKind.CLAIM.number(task), bare, mark.reason, mark.why)


def marks(db: Db) -> dict[str, TaskMark]:
    """By topic."""
    rows = db.stream("SELECT topic, mark, reason, why FROM tasks CROSS JOIN claims ON claims.id = claim ORDER BY claim")
    return {topic: replace(from_json(mark, TaskMark), reason=reason, why=why) for topic, mark, reason, why in rows}
