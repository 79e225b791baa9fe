import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom
from loomtui.reports.briefs import TITLES


@click.command()
@click.argument("name", metavar="morning|evening|weekly|JOB")
@click.option("--last", is_flag=True, help="Show what the schedule last delivered, and run nothing.")
@click.option("-o", "--option", "options", multiple=True, metavar="KEY=VALUE", help="An option of a job's strategy.")
@with_loom
async def command(loom: Loom, out: Output, name: str, last: bool, options: tuple[str, ...]) -> None:
    """A brief, or one of your jobs. With nothing to say, it prints nothing.

    \b
    loomtui brief morning
    loomtui brief weekly --last
    """
    if name not in (known := [*TITLES, *loom.settings.config.loop.jobs]):
        raise click.BadParameter(f"choose from {', '.join(known)}.", param_hint="NAME")
    if options and (name in TITLES or any("=" not in option for option in options)):
        raise click.BadParameter("only a job takes options, each as KEY=VALUE.", param_hint="--option")
    if last:
        brief = next((brief for brief in await loom.briefs.past() if brief.name == name), None)
        out.result(brief, brief.text if brief else "")
    else:
        overview = await loom.briefs.run(name, options=dict(option.split("=", 1) for option in options))
        out.result(overview, overview.plain if name in TITLES else overview.text)
