import click

from loomtui.cli.card_lines import labelled
from loomtui.cli.claim_lines import claim_table
from loomtui.cli.dealings_lines import dealings_rows
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.entities import Entity, is_short_for
from loomtui.domain.errors import BadInput
from loomtui.domain.text import count, folded
from loomtui.loom import Loom


@click.group()
def command() -> None:
    """People and projects, and the claims that bear on them.

    \b
    loomtui people show Ana
    loomtui people merge "A. Ruiz" Ana
    """


def _lines(entities: list[Entity]) -> str:
    rows = ((one.id, one.kind, one.name, count(one.claims, "claim"), ", ".join(one.aliases)) for one in entities)
    return table(rows, "Nobody yet. People come from mail, calendars and contacts: see `loomtui connect`.")


def _meant(name: str, entities: list[Entity]) -> str:
    """A first name or a surname is enough, if only one person has it."""
    if any(folded(name) in map(folded, (entity.id, entity.name, *entity.aliases)) for entity in entities):
        return name
    fitting = [entity for entity in entities if is_short_for(name, entity.name)]
    if len(fitting) > 1:
        raise BadInput(f"{name} could be " + " or ".join(f"{one.name} ({one.id})" for one in fitting[:8]) + ".")
    return fitting[0].id if fitting else name


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """Everyone and every project, with a count of claims."""
    entities = await loom.memory.people.every()
    out.result(entities, _lines(entities))


@command.command()
@click.argument("name")
@with_loom
async def show(loom: Loom, out: Output, name: str) -> None:
    """Their addresses, what you owe each other, recent threads, your next meeting and the claims on them."""
    page, now = await loom.people.page(_meant(name, await loom.memory.people.every())), loom.settings.clock.now()
    coming = page.next_meeting
    rows = [
        ("Contact", "\n".join(page.details)),
        ("Next", f"[{coming.id}] {coming.title}, {coming.when(now)}" if coming else None),
        *dealings_rows(page.dealings, now),
    ]
    parts = (_lines([page.entity]), labelled(rows), claim_table(out, page.timeline) if page.timeline else "")
    out.result(page, "\n\n".join(filter(None, parts)))


@command.command()
@click.argument("name")
@click.argument("other_name")
@with_loom
async def alias(loom: Loom, out: Output, name: str, other_name: str) -> None:
    """Add another name or address."""
    entity = await loom.memory.people.add_alias(name, other_name)
    out.result(entity, _lines([entity]))


@command.command()
@click.argument("name")
@click.argument("into")
@with_loom
async def merge(loom: Loom, out: Output, name: str, into: str) -> None:
    """Make two into one. The first name becomes an alias."""
    entity = await loom.memory.people.merge(name, into)
    out.result(entity, _lines([entity]))
