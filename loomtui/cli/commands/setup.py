import click

from loomtui.agents.clients import TARGETS, install
from loomtui.cli.frame import with_output
from loomtui.cli.output import Output
from loomtui.domain.text import count
from loomtui.settings.paths import Paths


@click.command()
@click.argument("target", type=click.Choice(list(TARGETS)))
@click.option("--print", "only_print", is_flag=True, help="Write nothing; show what is needed.")
@with_output
async def command(out: Output, target: str, only_print: bool) -> None:
    """Connect another agent, or install the service.

    It creates files and never changes one. Where a file is in the way, it prints what to add.

    \b
    loomtui setup claude-code
    loomtui setup cursor --print
    """
    done = install(TARGETS[target](Paths.find()), write=not only_print)
    parts = [f"Put this in {path}, beside what is there:\n\n{text}" for path, text in done.by_hand.items()]
    if done.written:
        parts.append(f"Wrote {count(len(done.written), 'file')}, starting with {done.written[0]}.")
    if done.then:
        parts.append("Now run:\n" + "\n".join(f"  {step}" for step in done.then))
    out.result(done, "\n".join(parts) or "It is set up already.")
