from collections.abc import Iterable, Iterator

import click

from loomtui.cli.card_lines import evidence_lines, labelled
from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.domain.claims import Claim
from loomtui.domain.goals import Goal, Task, TaskState
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY
from loomtui.loom import Loom

_NONE = "none"
_success = click.option("--success", multiple=True, metavar="TEXT", help="A success criterion. Repeat it for more.")
_stop = click.option("--stop", metavar="TEXT", help="When to give up.")


@click.group()
def command() -> None:
    """Goals, and the frontier of tasks under them.

    \b
    loomtui goals add "Validate the small-team segment" --success "3 paid pilots" --stop "none by 30 April"
    loomtui goals task "Interview five teams" --under c1 --due fri
    loomtui goals mark c2 waiting --reply-from ana@example.com
    loomtui goals edit c2 --text "Interview three teams by Wednesday"
    loomtui goals list
    """


def _task_lines(tasks: Iterable[Task], indent: str = "") -> Iterator[str]:
    for task in tasks:
        notes = "; ".join(filter(None, [task.detail, f"due {task.due:%Y-%m-%d}" if task.due else ""]))
        yield f"{indent}{task.state:<10} [{task.id}] {one_line(task.text)}" + (f" ({notes})" if notes else "")


def _goal_lines(goal: Goal) -> Iterator[str]:
    yield f"[{goal.id}] {one_line(goal.text)}"
    yield from (f"  success    {criterion}" for criterion in goal.success)
    yield from [f"  stop       {goal.stop}"] if goal.stop else []
    yield from (f"  constraint [{claim.id}] {one_line(claim.text)}" for claim in goal.constraints)
    yield from (f"  hypothesis [{c.id}] {one_line(c.text)} (+{c.supports} -{c.weakens})" for c in goal.hypotheses)
    yield from _task_lines(goal.tasks, "  ")


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """The tree."""
    tree = await loom.frontier.tree()
    lines = [line for goal in tree.goals for line in _goal_lines(goal)]
    if loose := [task for task in tree.tasks if task.goal is None]:
        lines += ["Under no goal", *_task_lines(loose, "  ")]
    out.result(tree, "\n".join(lines) or 'No goal yet. Set one with: loomtui goals add "..."')


@command.command()
@click.argument("text")
@_success
@_stop
@click.option("--constraint", "constraints", multiple=True, metavar="TEXT", help="A limit. Repeat it for more.")
@with_loom
async def add(
    loom: Loom, out: Output, text: str, success: tuple[str, ...], stop: str | None, constraints: tuple[str, ...]
) -> None:
    """State a goal."""
    goal = await loom.frontier.add_goal(text, success=success, stop=stop, constraints=constraints)
    out.result(goal, "\n".join(_goal_lines(goal)))


@command.command("set")
@click.argument("id")
@_success
@_stop
@with_loom
async def set_(loom: Loom, out: Output, id: str, success: tuple[str, ...], stop: str | None) -> None:
    """Replace a goal's success criteria or its stop condition."""
    goal = await loom.frontier.set_terms(id, success=success or None, stop=stop)
    out.result(goal, "\n".join(_goal_lines(goal)))


@command.command()
@click.argument("text")
@click.option("--under", multiple=True, metavar="ID", help="Its goal or hypothesis, or a task that comes first.")
@click.option("--due", metavar="TIME")
@click.option("--why", metavar="TEXT", help="Why it exists.")
@with_loom
async def task(loom: Loom, out: Output, text: str, under: tuple[str, ...], due: str | None, why: str | None) -> None:
    """Add a task."""
    added = await loom.frontier.add_task(
        text, under=under, due=time_option(loom, "--due", due, default=END_OF_DAY), why=why
    )
    out.result(added, "\n".join(_task_lines([added])))


@command.command()
@click.argument("id")
@click.argument("state", type=click.Choice([state.value for state in TaskState]))
@click.option("--reply-from", metavar="ADDRESS", help="Waiting: it wakes when mail comes from there.")
@click.option("--ruling-on", metavar="CARD", help="Waiting: it wakes when you rule on that card.")
@click.option("--until", metavar="TIME", help="Waiting: it wakes then. With --reply-from, when to follow up.")
@click.option("--reason", metavar="TEXT", help="What blocks it.")
@with_loom
async def mark(loom: Loom, out: Output, id: str, state: str, until: str | None, **why: str | None) -> None:
    """Move a task on."""
    moved = await loom.frontier.update(
        id,
        TaskState(state),
        until=time_option(loom, "--until", until),
        reply_from=why["reply_from"],
        ruling_on=why["ruling_on"],
        reason=why["reason"],
    )
    out.result(moved, "\n".join(_task_lines([moved])))


@command.command()
@click.argument("id")
@click.option("--text", help="New words. A date in them becomes its due date.")
@click.option("--due", metavar="TIME", help="A new due date, or none.")
@click.option("--under", multiple=True, metavar="ID", help="Its new goal, a task that comes first, or none.")
@with_loom
async def edit(loom: Loom, out: Output, id: str, text: str | None, due: str | None, under: tuple[str, ...]) -> None:
    """Reword, re-date or move a task or a goal."""
    if text is None and due is None and not under:
        raise click.UsageError("Give --text, --due or --under.")
    claim = await loom.frontier.edit(
        id,
        text=text,
        due=None if due == _NONE else time_option(loom, "--due", due, default=END_OF_DAY),
        undated=due == _NONE,
        under=[parent for parent in under if parent != _NONE] if under else None,
    )
    out.result(claim, _changed(claim))


@command.command()
@click.argument("id")
@with_loom
async def delete(loom: Loom, out: Output, id: str) -> None:
    """Drop a task or a goal. `goals undo` brings it back."""
    claim = await loom.frontier.delete(id)
    out.result(claim, f"Deleted: {_changed(claim)}")


@command.command()
@with_loom
async def undo(loom: Loom, out: Output) -> None:
    """Take back your last mark, edit or delete."""
    claim = await loom.frontier.undo()
    out.result(claim, f"As it was: {_changed(claim)}")


def _changed(claim: Claim) -> str:
    return f"[{claim.id}] {one_line(claim.text)}" + (f" (due {claim.due:%a %Y-%m-%d})" if claim.due else "")


@command.command()
@click.argument("id")
@with_loom
async def why(loom: Loom, out: Output, id: str) -> None:
    """Why a task or hypothesis exists: its evidence, and every version of its plan or work."""
    frontier, now = loom.frontier, loom.settings.clock.now()
    claim, evidence, versions = (
        await loom.memory.claims.get(id),
        await frontier.evidence(id),
        await frontier.versions(id),
    )
    reason = next((task.why for task in (await frontier.tree()).tasks if task.id == id), None)
    rows = [(id, claim.text), ("Why", reason)]
    rows += [("Evidence", evidence_lines(one, now)) for one in evidence]
    rows += [
        (f"Version {v.number}", f"{v.author}, on {' '.join(v.evidence) or 'no evidence'}\n{v.text}") for v in versions
    ]
    out.result(
        {"id": id, "text": claim.text, "why": reason, "evidence": evidence, "versions": versions}, labelled(rows)
    )
