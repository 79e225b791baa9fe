"""Rebuilds the working context from the store alone, so that no pause, restart or change of model loses it."""

from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from loomtui.domain.cards import WAITING
from loomtui.domain.claims import CURRENT, Kind, Status
from loomtui.domain.context import LeftOut, WorkingContext
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Hit, Layer
from loomtui.runtime.context import parts
from loomtui.runtime.context.fitting import fit
from loomtui.runtime.context.parts import Candidate, Parts
from loomtui.runtime.goals import tree
from loomtui.store import cards, claims, rules, watching
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.connectors.hub import ConnectorStatus
    from loomtui.runtime.runtime import Runtime

DEFAULT_BUDGET = 2000
_HITS = 24
_STANDING = 24  # the most tasks, hypotheses or decisions that go in without matching the task


class ContextBuilder:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    async def build(
        self, task: str, budget: int = DEFAULT_BUDGET, *, remote: bool = False, touch: bool = False
    ) -> WorkingContext:
        """Raises `BudgetTooSmall` if the parts that are never trimmed do not fit.

        `remote` leaves out local-only material. `touch` counts an access to the best matches.
        """
        runtime = self._runtime
        await runtime.memory.claims.catch_up()
        hits = await runtime.memory.recall.search(task, _HITS, remote=remote, touch=touch) if task.strip() else []
        return await runtime.store.read(_build, hits, await runtime.connectors.status(), budget, remote)


def _build(db: Db, hits: list[Hit], connectors: list["ConnectorStatus"], budget: int, remote: bool) -> WorkingContext:
    now, frontier = db.now, tree.read(db)
    constraints = claims.having(db, CURRENT, [Kind.CONSTRAINT])
    steering = [*frontier.hypotheses[-_STANDING:][::-1], *watching.latest(db, parts.STEERING, _STANDING)]
    named = [hit.id for hit in hits if hit.layer is Layer.INTERPRETATION] + [
        h.replaced_by for h in hits if h.replaced_by
    ]
    known = claims.many(db, named)
    known |= {claim.id: claim for claim in (*constraints, *steering)}
    known |= {holder.id: holder.claim for holder in frontier.goals} | {task.id: task.claim for task in frontier.tasks}
    known |= claims.many(db, {rival for claim in known.values() for rival in claim.rivals} - known.keys())
    part = Parts(known, now)

    tasks = {task.id: task for task in frontier.tasks if task.claim.status is not Status.PROPOSED}
    left_out: list[LeftOut] = []
    matching: list[Candidate] = []
    passages: list[Candidate] = []
    for hit in hits:
        if hit.holding:
            passages.append(part.record(hit))
            continue
        claim = known.get(hit.replaced_by or hit.id)
        if hit.outdated or (claim and not claim.current):
            left_out.append(LeftOut(hit.id, "evidence", "it is outdated" if hit.outdated else "it does not hold"))
        if claim and claim.current:
            reason = "it matches the task" if claim.id == hit.id else f"it replaced {hit.id}, which matches the task"
            matching.append(part.task(tasks[claim.id]) if claim.id in tasks else part.claim("evidence", claim, reason))
        elif hit.layer is not Layer.INTERPRETATION and not hit.outdated:
            passages.append(part.record(hit))

    unfinished = [task for task in tasks.values() if task.state is not TaskState.DONE]
    finished = [task for task in tasks.values() if task.state is TaskState.DONE][-3:]
    left_out += [LeftOut(task.id, "tasks", "it is far down the frontier") for task in unfinished[_STANDING:]]
    progress = [part.task(task) for task in (*unfinished[:_STANDING], *finished)]
    events = [r for r in watching.events_between(db, now, now + parts.AHEAD) if r.event and not r.event.cancelled]
    outside = [*part.outside(connectors, cards.count(db, WAITING)), *map(part.event, events[:10])]
    # Taken in turns, so that no one part can crowd out the others.
    turns = zip_longest(matching[3:], progress, map(part.steering, steering), passages, outside)
    candidates = [
        *part.goals(frontier, constraints),
        parts.permissions(rules.grants(db), connectors),
        *matching[:3],
        parts.write_back(),
        *filter(None, chain.from_iterable(turns)),
    ]
    return fit(candidates, budget, left_out, {hit.id: hit.score for hit in hits}, remote=remote)
