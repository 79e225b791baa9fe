"""Finished tasks whose box is still open in the note that they came from."""

from collections.abc import Iterator
from datetime import timedelta

from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.claims import Kind
from loomtui.memory.goals.boxes import box_of
from loomtui.store import watching
from loomtui.store.db import Db

_RECENT = timedelta(days=7)
_MOST = 30


def open_boxes(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    for task in watching.latest(db, [Kind.TASK], _MOST, done=True):
        if task.done_at and db.now - task.done_at < _RECENT and (box := box_of(db, task.id)):
            yield Proposal(
                type="note",
                cause=f"box {task.id}",
                title=f"Tick it in {box.path.name}: {task.text}",
                why="You finished this task, and its box is still open in your note.",
                evidence=(task.id,),
                action=Action("note.tick", task.id),
                priority=3,
            )
