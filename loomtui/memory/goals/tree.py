"""Works out the frontier from claims, marks and the clock. For use inside a read or a write."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from loomtui.domain.claims import CURRENT, Basis, Claim, Kind, Status
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.goals import Goal, Task, TaskMark, TaskState, Tree
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.domain.times import moment
from loomtui.store import cards, claims, goals, watching
from loomtui.store.db import Db

WORK = (Kind.TASK, Kind.COMMITMENT)
_DONE_SHOWN = 30


def read(db: Db, also: Iterable[Claim] = ()) -> Tree:
    """Of finished tasks it holds the latest, and those in `also`."""
    standing = claims.having(db, CURRENT | {Status.PROPOSED}, (Kind.GOAL, Kind.CONSTRAINT, *WORK))
    # A plan that was never adopted goes with the hypothesis that it was for.
    work = [claim for claim in standing if claim.my_work and (claim.accepted or not claim.needs_review)]
    finished = [*watching.latest(db, WORK, _DONE_SHOWN, done=True), *also]
    work += {claim.id: claim for claim in finished if claim.status is Status.DONE and claim.my_work}.values()
    hypotheses = watching.hypotheses(db)
    aims = [claim for claim in standing if claim.kind == Kind.GOAL and claim.current]
    lineage = _Lineage(db, [*standing, *work, *hypotheses], aims)
    marks, terms = goals.marks(db), goals.terms(db)
    tasks = sorted((_task(db, claim, marks.get(claim.topic, TaskMark()), lineage) for claim in work), key=_order)
    constraints = [claim for claim in standing if claim.kind == Kind.CONSTRAINT and claim.current]
    return Tree(
        goals=tuple(
            Goal(
                id=aim.id,
                text=aim.text,
                success=terms.get(aim.topic, ((), None))[0],
                stop=terms.get(aim.topic, ((), None))[1],
                constraints=tuple(claim for claim in constraints if lineage.goal(claim) in (aim.id, None)),
                hypotheses=tuple(claim for claim in hypotheses if lineage.goal(claim) == aim.id),
                tasks=tuple(task for task in tasks if task.goal == aim.id),
                claim=aim,
            )
            for aim in aims
        ),
        tasks=tuple(tasks),
        hypotheses=tuple(hypotheses),
    )


def task(db: Db, id: str) -> Task:
    claim = claims.get(db, id)
    for found in read(db, also=[claim]).tasks:
        if found.id == id:
            return found
    raise NotFound(f"{id} is not an open task; it is a {claim.kind} that is {claim.status}.")


def mark(
    db: Db,
    id: str,
    state: TaskState,
    *,
    reply_from: str | None = None,
    ruling_on: str | None = None,
    until: datetime | None = None,
    reason: str | None = None,
) -> None:
    claim = claims.get(db, id)
    if claim.kind not in WORK:
        raise BadInput(f"{id} is a {claim.kind}, not a task.")
    old = goals.marks(db).get(claim.topic, TaskMark())
    new = TaskMark(state=state, since=db.now, reply_from=reply_from, ruling_on=ruling_on, until=until, reason=reason)
    goals.set_mark(db, id, replace(new, why=old.why, work=old.work))


class _Lineage:
    """What each claim rests on. A goal that was reworded still has the tasks of its earlier wording."""

    def __init__(self, db: Db, known: list[Claim], aims: list[Claim]) -> None:
        self.claims = {claim.id: claim for claim in known}
        self._goals = {aim.topic: aim.id for aim in aims}
        while missing := {id for claim in known for id in claim.depends_on} - self.claims.keys():
            known = list(claims.many(db, missing).values())
            self.claims |= {claim.id: claim for claim in known}
        self._served: dict[str, str | None] = {}

    def parents(self, claim: Claim) -> list[Claim]:
        return [self.claims[id] for id in claim.depends_on]

    def goal(self, claim: Claim) -> str | None:
        if claim.id not in self._served:
            self._served[claim.id] = next(filter(None, self._goals_above(claim)), None)
        return self._served[claim.id]

    def _goals_above(self, claim: Claim) -> Iterator[str | None]:
        queue, seen = [claim], {claim.id}
        for current in queue:
            yield self._goals.get(current.topic) or self._served.get(current.id)
            if current.id not in self._served:
                queue += [parent for parent in self.parents(current) if parent.id not in seen]
                seen.update(current.depends_on)


def _task(db: Db, claim: Claim, mark: TaskMark, lineage: _Lineage) -> Task:
    parents = lineage.parents(claim)
    before = [parent for parent in parents if parent.kind in WORK]
    tested = next((parent.id for parent in parents if parent.basis is Basis.HYPOTHESIS), None)
    goal = lineage.goal(claim)
    state, detail, woken_by = _state(db, claim, mark, before)
    origin = _origin(claim, lineage, tested, goal)
    return Task(
        id=claim.id,
        text=claim.text,
        state=state,
        detail=detail,
        why=mark.why or origin,
        goal=goal,
        hypothesis=tested,
        after=tuple(parent.id for parent in before),
        due=claim.due,
        evidence=(*(quote.record for quote in claim.sources), *filter(None, [woken_by])),
        claim=claim,
        mark=mark,
    )


def _origin(claim: Claim, lineage: _Lineage, tested: str | None, goal: str | None) -> str:
    if tested:
        return f"it tests {_quoted(lineage.claims[tested])}"
    if goal:
        return f"it serves {_quoted(lineage.claims[goal])}"
    if claim.owed:
        return claim.owed.heading.replace("You ", "you ")
    return f"{'you' if claim.voice is Voice.USER else claim.author or 'you'} noted it"


def _quoted(claim: Claim) -> str:
    """Whoever may see one task may not see the next, so the words of a local-only claim are not passed on."""
    return claim.id if claim.local_only else f"“{one_line(claim.text, 60).rstrip('.')}”"


def _state(db: Db, claim: Claim, mark: TaskMark, before: list[Claim]) -> tuple[TaskState, str, str | None]:
    """The state, what to say of it, and the record that ended its wait."""
    if claim.status is Status.DONE:
        return TaskState.DONE, "", None
    if claim.status is Status.PROPOSED:
        until = f"until {moment(claim.valid_from, db.now)}"
        return TaskState.WAITING, until if claim.accepted else "for you to adopt it", None
    if claim.review_reason:
        return TaskState.BLOCKED, claim.caveat if claim.doubt else claim.review_reason, None
    if mark.state is TaskState.BLOCKED:
        return mark.state, mark.reason or "", None
    if mark.state is TaskState.WAITING:
        return _wait(db, mark)
    unfinished = [_quoted(parent) for parent in before if parent.current or parent.status is Status.PROPOSED]
    if unfinished and mark.state is not TaskState.DOING:
        return TaskState.WAITING, f"for {', '.join(unfinished)} to be done", None
    return mark.state, mark.reason or "", None


def _wait(db: Db, mark: TaskMark) -> tuple[TaskState, str, str | None]:
    now = db.now
    if mark.reply_from:
        if reply := watching.reply_from(db, mark.reply_from, mark.since or now):
            return TaskState.NEXT, f"{mark.reply_from} replied [{reply.id}]", reply.id
        return TaskState.WAITING, f"for a reply from {mark.reply_from} {mark.reason or ''}".strip(), None
    if mark.ruling_on:
        card = cards.find(db, mark.ruling_on)
        if card and card.open:
            return TaskState.WAITING, "for your ruling on a card", None
        return TaskState.NEXT, f"its card was {card.status if card else 'forgotten'}", None
    if mark.until and mark.until > now:
        return TaskState.WAITING, f"until {moment(mark.until, now)}", None
    return TaskState.NEXT, "its date has come", None


def _order(task: Task) -> tuple[int, float, bool, bool, int]:
    due = task.due.timestamp() if task.due else float("inf")
    woken = task.mark.state is TaskState.WAITING
    return list(TaskState).index(task.state), due, not woken, task.goal is None, int(task.id[1:])
