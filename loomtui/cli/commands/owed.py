import click

from loomtui.cli.frame import with_loom
from loomtui.cli.groups import ListingGroup
from loomtui.cli.output import Output, table
from loomtui.domain.errors import BadInput
from loomtui.domain.owed import Debt
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY, parse_time
from loomtui.loom import Loom


@click.group(cls=ListingGroup)
def command() -> None:
    """Open promises and requests, in both directions.

    \b
    loomtui owed
    loomtui owed done c12
    loomtui owed move c12 --due friday
    loomtui owed drop c14
    """


def _lines(loom: Loom, debts: list[Debt]) -> str:
    now, sections = loom.settings.clock.now(), []
    for heading, mine in (("You owe", True), ("Owed to you", False)):
        rows = [
            (debt.id, one_line(debt.person, 24), debt.how, debt.timing(now), one_line(debt.titled, 110))
            for debt in debts
            if debt.by_me is mine
        ]
        if rows:
            sections.append(f"{heading}\n{table(rows)}")
    return "\n\n".join(sections) or "Nothing is owed, either way. Bring in your sent mail too, to see both sides."


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """All that is open. This is what `owed` does by itself."""
    await loom.memory.reader.run(out.progress, older=0)
    debts = await loom.memory.owed.every()
    out.result(debts, lambda: _lines(loom, debts))


@command.command()
@click.argument("id")
@with_loom
async def done(loom: Loom, out: Output, id: str) -> None:
    """It was delivered."""
    await loom.memory.owed.finish(id)
    claim = await loom.memory.claims.get(id)
    out.result(claim, f"Done: {one_line(claim.titled)}")


@command.command()
@click.argument("id")
@with_loom
async def drop(loom: Loom, out: Output, id: str) -> None:
    """It is no longer owed, or never was."""
    await loom.memory.owed.drop(id)
    claim = await loom.memory.claims.get(id)
    out.result(claim, f"Dropped: {one_line(claim.titled)}")


@command.command()
@click.argument("id")
@click.option("--due", required=True, help="Such as 2026-03-09, friday or in 3 days.")
@with_loom
async def move(loom: Loom, out: Output, id: str, due: str) -> None:
    """Give it a new date. Nobody is told."""
    try:
        when = parse_time(due, loom.settings.clock.now(), default=END_OF_DAY)
    except BadInput as error:
        raise click.BadParameter(str(error), param_hint="--due") from None
    debt = await loom.memory.owed.move(id, when)
    out.result(debt, _lines(loom, [debt]))
