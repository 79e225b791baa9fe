from dataclasses import asdict

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.domain.text import count
from loomtui.loom import Loom


@click.command()
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="At most this many records and digests.")
@click.option("--retry", is_flag=True, help="Try again the records that the model could not handle.")
@click.option("--allow/--deny", default=None, help="Whether the remote model may read memory in the background.")
@click.option("--estimate", is_flag=True, help="Only say what the waiting records would cost. Calls no model.")
@click.option("--days", type=click.IntRange(0, 36_500), metavar="N", help="Read this far back, instead of 90 days.")
@with_loom
async def command(
    loom: Loom, out: Output, limit: int | None, retry: bool, allow: bool | None, estimate: bool, days: int | None
) -> None:
    """Have the model read new records and write digests, now.

    Ticks do the same a little at a time. The daily spending cap holds here too.

    \b
    loomtui curate --estimate --days 365
    loomtui curate --allow
    loomtui curate --limit 0    # only show what waits and what was spent
    """
    memory = loom.memory
    if allow is not None:
        await memory.curation.consent(allow)
    if retry:
        await memory.curation.retry()
    if estimate:
        cost = await memory.curation.estimate(days=days)
        older = f"\nToo old to be sent without --days: {count(cost.older, 'record')}." if cost.older else ""
        out.result(asdict(cost), f"{cost}{older}")
        return
    curated = await memory.curation.run(out.progress, limit, days=days)
    digested = await memory.digests.run(out.progress, limit)
    await memory.vectors.fill(out.progress)
    curated.problems += [problem for problem in digested.problems if problem not in curated.problems]
    spent, failures = await memory.spending.today(), await memory.curation.failures()

    lines = [f"{count(curated.claims, 'claim')} and {count(digested.written, 'digest')}."]
    if curated.read:
        lines.append(f"The model read {count(curated.read, 'record')}.")
    lines += [f"  {check}" for check in curated.checks]
    if curated.waiting:
        lines.append(f"Waiting for a model: {count(curated.waiting, 'record')} ({curated.paused or 'next run'}).")
    lines += [f"Set aside until --retry: {count(number, 'record')} ({why})." for why, number in failures.items()]
    if spent.tokens:
        lines.append(f"Spent today: {spent.tokens:,} tokens, ${spent.cost:.2f}.")
    for problem in curated.problems:
        out.note(problem)
    out.failed = bool(curated.problems)
    today = {"tokens": spent.tokens, "dollars": round(spent.cost, 4)}
    out.result(asdict(curated) | {"digests": digested.written, "spent_today": today}, "\n".join(lines))
