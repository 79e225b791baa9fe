import click

from loomtui.cli.claim_lines import claim_table
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.loom import Loom


@click.command()
@click.argument("id")
@with_loom
async def command(loom: Loom, out: Output, id: str) -> None:
    """Withdraw a claim, and mark what rests on it for review.

    The claim stays in the history. `forget` erases for good.

    \b
    loomtui revoke c41
    """
    claim = await loom.memory.claims.revoke(id)
    out.result(claim, claim_table(out, [claim]))
    everything = await loom.memory.claims.state(every_status=True)
    if marked := [other for other in everything if claim.id in (other.review_reason or "").replace(",", " ").split()]:
        out.note(f"To review:\n{claim_table(out, marked)}")
