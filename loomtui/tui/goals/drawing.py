"""The tree as rows, and one of its nodes in full."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from textual.content import Content

from loomtui.domain.cards import Evidence, Version, is_overdue
from loomtui.domain.claims import Claim
from loomtui.domain.goals import Goal, Task, TaskState, Tree
from loomtui.domain.times import day
from loomtui.tui.cards.drawing import evidence_blocks
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.pictures import balance, bar
from loomtui.tui.widgets.text import line, shown

_STATES = {
    TaskState.DOING: "bold $success",
    TaskState.NEXT: "$success",
    TaskState.WAITING: "$warning",
    TaskState.BLOCKED: "$error",
    TaskState.DONE: "dim",
}


@dataclass(frozen=True, slots=True)
class Node:
    item: Goal | Task | Claim  # a bare claim is a hypothesis
    branch: str  # the lines that join it to its parent
    goal: str | None


def nodes(tree: Tree) -> dict[str, Node]:
    """In the order shown. A hypothesis holds the tasks that test it."""
    found: list[Node] = []
    placed = {claim.id for goal in tree.goals for claim in goal.hypotheses}
    for goal in tree.goals:
        found += [Node(goal, "", goal.id), *_under(goal.hypotheses, goal.tasks, goal.id, rooted=True)]
    loose = [claim for claim in tree.hypotheses if claim.id not in placed]
    found += _under(loose, [task for task in tree.tasks if task.goal is None], None, rooted=False)
    return {node.item.id: node for node in found}


def _under(hypotheses: Sequence[Claim], tasks: Sequence[Task], goal: str | None, *, rooted: bool) -> Iterator[Node]:
    tested = {claim.id for claim in hypotheses}
    children: list[Claim | Task] = [*hypotheses, *(task for task in tasks if task.hypothesis not in tested)]
    for child in children:
        last = child is children[-1]
        yield Node(child, ("└ " if last else "├ ") * rooted, goal)
        # A chain reads best in its own order.
        steps = sorted((task for task in tasks if task.hypothesis == child.id), key=lambda task: int(task.id[1:]))
        for step in steps:
            yield Node(step, ("  " if last else "│ ") * rooted + ("└ " if step is steps[-1] else "├ "), goal)


def row(node: Node, width: int, now: datetime) -> Content:
    item, style = node.item, ""
    if isinstance(item, Goal):
        done, total = sum(task.state is TaskState.DONE for task in item.tasks), len(item.tasks)
        label, style = Content.styled("goal ", "bold $primary"), "bold"
        aside = Content.assemble(bar(done / total, 8), f" {done}/{total}") if total else Content("")
    elif isinstance(item, Task):
        label, style = line(item.state, _STATES[item.state], 8), "dim" * (item.state is TaskState.DONE)
        late = is_overdue(item.due, now)
        dated = item.due and item.state is not TaskState.DONE
        note = f"{'overdue' if late else 'due'} {day(item.due, now)}" if dated and item.due else item.detail
        aside = line(note, "$error" if dated and late else "dim").truncate(max(12, width // 3), ellipsis=True)
    else:
        label, aside = Content.styled("hypothesis ", "$accent"), balance(item.supports, item.weakens)
    left = Content.assemble((node.branch, "dim"), label)
    return Content.assemble(left, line(item.text, style, width - left.cell_length - aside.cell_length - 1), " ", aside)


def blocks(node: Node, evidence: Sequence[Evidence], versions: Sequence[Version], now: datetime) -> Iterator[Block]:
    item = node.item
    yield Block(shown(item.text, "bold"), " ", link=item.id)
    if isinstance(item, Goal):
        yield Block(shown("\n".join(item.success)) or Content.styled("not set", "dim"), "Success")
        yield Block(shown(item.stop) if item.stop else Content.styled("not set", "dim"), "Stop if")
        yield from (Block(shown(claim.text), "Within", link=claim.id) for claim in item.constraints)
    elif isinstance(item, Task):
        yield Block(Content.assemble((item.state, _STATES[item.state]), " ", shown(item.detail)), "State")
        yield Block(shown(item.why), "Why")
    else:
        yield Block(balance(item.supports, item.weakens, 20 if item.supports or item.weakens else 0), "Balance")
    for version in versions[-1:]:
        yield from _version(version, now)
    yield from evidence_blocks([one for one in evidence if one.text != item.text], now, full=False)
    for version in versions[-2::-1]:
        yield from _version(version, now)


def _version(version: Version, now: datetime) -> Iterator[Block]:
    yield Block(line(f"by {version.author}, {day(version.time, now)}", "dim"), f"Version {version.number}")
    yield Block(shown(version.text), " ")
