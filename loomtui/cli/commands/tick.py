import click

from loomtui.cli.card_lines import card_table, outcome
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.text import count
from loomtui.domain.times import moment
from loomtui.loom import Loom


@click.command()
@click.option("--dry-run", is_flag=True, help="Only show the cards that memory and your strategies would make now.")
@click.option("--schedule", is_flag=True, help="Only show when the tick, the briefs and your jobs are next due.")
@with_loom
async def command(loom: Loom, out: Output, dry_run: bool, schedule: bool) -> None:
    """One run of the loop: sync connectors, make cards, and do a share of the deferred work.

    \b
    loomtui tick
    loomtui tick --dry-run
    """
    now = loom.settings.clock.now()
    if schedule:
        times = await loom.loop.upcoming()
        out.result(times, table((name, moment(time, now) if time else "never") for name, time in times.items()))
        return
    ticked = await loom.loop.tick(out.progress, dry=dry_run)
    for line in ticked.printed:
        out.note(line)
    for part, problem in ticked.problems.items():
        out.note(f"{part}: {problem}")
    out.failed = bool(ticked.problems)
    if dry_run:
        rows = table((proposal.type, proposal.title) for proposal in ticked.would_make)
        out.result(ticked, f"It would make {count(len(ticked.would_make), 'card')}.\n{rows}".strip())
        return
    if not loom.settings.config.me.addresses:
        out.note("Set `addresses` under [me] in config.toml, or no mail can be known to be for you.")
    summary = f"{count(len(ticked.cards), 'new card')}; {ticked.waiting} waiting."
    sent = [f"Carried out:\n{outcome(card, now)}" for card in ticked.sent]
    out.result(ticked, "\n".join([*sent, card_table(ticked.cards, now), summary]).strip())
