import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.text import count
from loomtui.evaluation import scenario
from loomtui.evaluation.play import evaluate
from loomtui.evaluation.scoring import SCORES
from loomtui.loom import Loom


@click.command()
@click.argument("scenarios", nargs=-1, type=click.Choice(scenario.names()))
@click.option("--built-in", is_flag=True, help="Measure the built-in reader instead, to compare.")
@with_loom
async def command(loom: Loom, out: Output, scenarios: tuple[str, ...], built_in: bool) -> None:
    """Measure how well your model reads.

    It plays labelled, fictional scenarios in a throwaway store. The model is sent nothing of yours.

    \b
    loomtui eval
    loomtui eval --built-in
    """
    result = await evaluate(loom, scenarios, out.progress, built_in=built_in)
    scores, usage = {name: result.score(name) for name in SCORES}, result.usage
    wrong = [f"{name}: {mark.what}" for name, marks in result.marks.items() for mark in marks if not mark.right]
    rows = [(name, f"{right} of {total}") for name, (right, total) in scores.items()]
    spent = f"{count(result.calls, 'call')}, {usage.input:,} tokens in, {usage.output:,} out"
    rows.append(("cost", spent + (f", ${usage.cost:.2f}" if usage.cost else "")))
    lines = [f"Read by {result.reader}.", table(rows)]
    for heading, items in (("Expected, but not so:", wrong), ("Acts that failed a check:", result.checks)):
        lines += ["", heading, *(f"  {item}" for item in items)] if items else []
    for problem in result.problems:
        out.note(problem)
    out.failed = bool(result.problems)
    value = {
        "reader": result.reader,
        **{name: {"right": right, "of": total} for name, (right, total) in scores.items()},
        "cost": {"calls": result.calls, "input": usage.input, "output": usage.output, "dollars": round(usage.cost, 4)},
        "wrong": wrong,
        "checks": result.checks,
    }
    out.result(value, "\n".join(lines))
