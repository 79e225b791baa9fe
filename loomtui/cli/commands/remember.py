import click

from loomtui.cli.claim_lines import claim_table
from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.domain.claims import Basis, Kind, Relation, Statement
from loomtui.domain.records import Voice
from loomtui.domain.times import END_OF_DAY
from loomtui.loom import Loom


@click.command()
@click.argument("text")
@click.option("--kind", default=Kind.NOTE.value, metavar="K", help=f"One of {', '.join(Kind)} (the default).")
@click.option("--basis", type=click.Choice([*map(str, Basis)], case_sensitive=False), help="By default, belief.")
@click.option("--about", metavar="TOPIC", help="A topic with one value at a time, such as launch/date.")
@click.option("--from", "start", metavar="T", help="When it began to hold. By default, now.")
@click.option("--until", metavar="T", help="When it expires.")
@click.option("--due", metavar="T", help="When a task or commitment is due.")
@click.option("--depends-on", multiple=True, metavar="ID", help="A claim that it rests on.")
@click.option("--supports", multiple=True, metavar="ID", help="A hypothesis that it is evidence for.")
@click.option("--weakens", multiple=True, metavar="ID", help="A hypothesis that it is evidence against.")
@click.option("--person", multiple=True, metavar="NAME", help="Someone whom it bears on.")
@click.option("--project", multiple=True, metavar="NAME", help="Its project. It only bears on any further ones.")
@with_loom
async def command(
    loom: Loom,
    out: Output,
    text: str,
    kind: str,
    basis: str | None,
    about: str | None,
    start: str | None,
    until: str | None,
    due: str | None,
    depends_on: tuple[str, ...],
    supports: tuple[str, ...],
    weakens: tuple[str, ...],
    person: tuple[str, ...],
    project: tuple[str, ...],
) -> None:
    """State a claim, as your own word.

    \b
    loomtui remember "Launch on 9 April" --kind decision --about launch/date
    loomtui remember "Small teams fit best" --basis hypothesis
    """
    if kind.lower() not in loom.memory.claims.kinds:
        choices = ", ".join(loom.memory.claims.kinds)
        raise click.BadParameter(f"{kind!r} is not one of {choices}.", param_hint="--kind")
    evidence = [(Relation.SUPPORTS, id) for id in supports] + [(Relation.WEAKENS, id) for id in weakens]
    statement = Statement(
        text=text,
        voice=Voice.USER,
        kind=kind,
        basis=Basis(basis) if basis else None,
        about=about,
        valid_from=time_option(loom, "--from", start),
        valid_until=time_option(loom, "--until", until),
        due=time_option(loom, "--due", due, default=END_OF_DAY),
        depends_on=depends_on,
        evidence_for=tuple(evidence),
        people=person,
        projects=project,
        project=project[0] if project else None,
    )
    claim = await loom.memory.claims.remember(statement)
    out.result(claim, claim_table(out, [claim]))
