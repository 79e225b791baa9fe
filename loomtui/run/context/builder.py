"""Rebuilds the working context from the store alone, so that no pause, restart or change of model loses it."""

from collections.abc import Callable
from itertools import chain, zip_longest

from loomtui.cards import upkeep
from loomtui.connectors.hub import ConnectorStatus
from loomtui.domain.claims import CURRENT, Kind, Status
from loomtui.domain.context import LeftOut, WorkingContext
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Hit, Layer
from loomtui.memory import agenda
from loomtui.memory.goals import tree
from loomtui.run.context import parts
from loomtui.run.context.fitting import Listed, fit
from loomtui.run.context.focus import Focus
from loomtui.run.context.parts import Candidate, Parts
from loomtui.store import claims, privacy, records, rules, watching
from loomtui.store.db import Db

DEFAULT_BUDGET = 2000
HITS = 24
_STANDING = 24  # the most tasks, hypotheses or decisions that go in without matching the task
_CARDS = 5
_EVENTS = 10


def build(
    db: Db,
    hits: list[Hit],
    connectors: list[ConnectorStatus],
    budget: int,
    hides: Callable[[Candidate], bool],
    focus: Focus,
) -> WorkingContext:
    now, frontier = db.now, tree.read(db)
    constraints = claims.having(db, CURRENT, [Kind.CONSTRAINT])
    steering = [*frontier.hypotheses[-_STANDING:][::-1], *watching.latest(db, parts.STEERING, _STANDING)]
    steering_ids = [*(claim.id for claim in frontier.hypotheses), *watching.current_ids(db, parts.STEERING)]
    if focus.project:
        frontier = focus.narrowed(frontier)
        constraints = focus.own_first(constraints)
        admitted = focus.own_first([*frontier.hypotheses[::-1], *focus.steering(db)])
        steering, steering_ids = admitted[:_STANDING], [claim.id for claim in admitted]
    proposals = focus.proposals(db)
    named = [hit.id for hit in hits if hit.layer is Layer.INTERPRETATION] + [
        h.replaced_by for h in hits if h.replaced_by
    ]
    known = claims.many(db, named)
    known |= {claim.id: claim for claim in (*constraints, *steering, *proposals)}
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
    events = agenda.once_each(agenda.between(db, now, now + parts.AHEAD))
    event_records = records.many(db, [event.id for event in events[:_EVENTS]])
    waiting = upkeep.waiting(db)
    local = privacy.local_only(db, [card.id for card in waiting[:_CARDS]])
    urgent = [part.card(card, local_only=card.id in local) for card in waiting[:_CARDS]]
    outside = list(part.outside(connectors, len(waiting)))
    outside += [part.event(event, event_records[event.id]) for event in events[:_EVENTS]]
    # Taken in turns, so that no one part can crowd out the others.
    turns = zip_longest(matching[3:], progress, map(part.steering, steering), passages, outside, urgent)
    candidates = [
        *part.goals(frontier, constraints),
        parts.permissions(rules.grants(db), connectors),
        *matching[:3],
        parts.write_back(),
        *(part.claim("evidence", claim, "you proposed it", " | the user has not accepted it") for claim in proposals),
        *filter(None, chain.from_iterable(turns)),
    ]
    lists = [
        Listed("tasks", "open tasks", [task.id for task in unfinished]),
        Listed("evidence", "decisions, risks, preferences and hypotheses", steering_ids),
        Listed("outside", "events", [event.id for event in events]),
        Listed("outside", "waiting cards", [card.id for card in waiting]),
    ]
    return fit(candidates, lists, budget, left_out, {hit.id: hit.score for hit in hits}, hides)
