import click

from loomtui.cli.claim_lines import claim_table
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom
from loomtui.memory.browse import ClaimView


@click.command()
@click.argument("id")
@with_loom
async def command(loom: Loom, out: Output, id: str) -> None:
    """Show a claim with its sources and history, or a whole record.

    \b
    loomtui show c41
    loomtui show r903
    """
    view = await loom.memory.browse.view(id)
    if isinstance(view, ClaimView):
        quotes = (f"  {quote.record}: “{quote.quote}”" for quote in view.claim.sources)
        text = "\n".join([claim_table(out, [view.claim]), *quotes])
        related = {"History": view.history if len(view.history) > 1 else [], "Rests on": view.rests_on}
        related["Carries"] = view.dependants
        for relation, claim in view.evidence:
            related.setdefault(f"Evidence that {relation} it", []).append(claim)
    else:
        record = view.record
        facts = (record.id, record.author, out.date(record.time), record.title, record.place, record.source)
        text = f"{' · '.join(filter(None, facts))}\n\n{record.text}"
        related = {"Claims": view.claims}
    sections = (f"{name}\n{claim_table(out, claims)}" for name, claims in related.items() if claims)
    out.result(view, "\n\n".join([text, *sections]))
