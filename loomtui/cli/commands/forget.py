import click

from loomtui.cli.frame import confirm, with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.argument("target", metavar="ID")
@click.option("--preview", is_flag=True, help="Only say what would be erased.")
@click.option("--yes", is_flag=True, help="Erase a whole source without asking.")
@with_loom
async def command(loom: Loom, out: Output, target: str, preview: bool, yes: bool) -> None:
    """Erase a record, a claim or a whole source, for good.

    Whatever quotes it goes too, and no later sync brings it back.

    \b
    loomtui forget r903
    loomtui forget ~/notes/private --preview
    """
    plan = await loom.memory.eraser.preview(target)
    if not preview:
        if plan.sources and not yes:
            out.note(str(plan))
            confirm("Erase it?", yes=False)
        plan = await loom.memory.eraser.forget(target)
    out.result(plan, str(plan))
