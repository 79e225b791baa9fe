import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.context import WorkingContext
from loomtui.loom import Loom
from loomtui.run.context.builder import DEFAULT_BUDGET


@click.command()
@click.argument("task")
@click.option("--budget", type=click.IntRange(1), default=DEFAULT_BUDGET, show_default=True, metavar="TOKENS")
@click.option("--remote", is_flag=True, help="Leave out local-only material, as for a remote model.")
@click.option("--explain", is_flag=True, help="Show why each item is in, and what was left out.")
@click.option("--project", metavar="NAME", help="Put this project first, and leave the others out.")
@with_loom
async def command(
    loom: Loom, out: Output, task: str, budget: int, remote: bool, explain: bool, project: str | None
) -> None:
    """The working context that a run would get for TASK.

    \b
    loomtui context "plan the launch" --budget 800
    loomtui context "reply to Ana" --explain
    """
    context = await loom.context.build(task, budget, remote=remote, project=project)
    out.result(context, _explained(context, budget) if explain else context.text)


def _explained(context: WorkingContext, budget: int) -> str:
    rows = [("in", part.name, item.id, item.reason) for part in context.sections for item in part.items]
    rows += [("out", item.section, item.id, item.reason) for item in context.left_out]
    return f"{table(rows)}\n{context.tokens:,} of {budget:,} tokens"
