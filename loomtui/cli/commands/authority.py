import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.actions import Level
from loomtui.domain.authority import ANY
from loomtui.loom import Loom

_target = click.option("--target", default=ANY, help="An address, @domain, host or repository. By default, all.")
_kind = click.argument("kind", metavar="CLASS")


@click.group()
def command() -> None:
    """How far loomtui may go by itself, for each class of action and target.

    \b
    loomtui authority list
    loomtui authority set mail.send draft
    loomtui authority set mail.send auto --target ana@example.com
    loomtui authority reset mail.send
    """


def _adjustable(loom: Loom, kind: str) -> str:
    if kind not in loom.authority.adjustable:
        raise click.BadParameter(f"choose from: {', '.join(loom.authority.adjustable)}.", param_hint="CLASS")
    return kind


async def _print(loom: Loom, out: Output) -> None:
    grants, kinds = await loom.authority.levels(), loom.authority.kinds
    rows = [(g.kind, g.target, g.level, kinds[g.kind].effect, "" if g.default else "set by you") for g in grants]
    out.result(grants, table(rows) + "\nGoals, core decisions and authority always need your explicit instruction.")


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """The levels in force. A connector's trust is a ceiling on them."""
    await _print(loom, out)


@command.command("set")
@_kind
@click.argument("level", type=click.Choice([level.value for level in Level]))
@_target
@with_loom
async def set_(loom: Loom, out: Output, kind: str, level: str, target: str) -> None:
    """Set a level."""
    await loom.authority.set_level(_adjustable(loom, kind), Level(level), target, channel="command")
    await _print(loom, out)


@command.command()
@_kind
@_target
@with_loom
async def reset(loom: Loom, out: Output, kind: str, target: str) -> None:
    """Go back to the default."""
    await loom.authority.set_level(_adjustable(loom, kind), None, target, channel="command")
    await _print(loom, out)
