import asyncio
import re
from typing import TYPE_CHECKING, Any

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.errors import LoomError, NotFound
from loomtui.domain.text import count, one_line
from loomtui.loom import Loom

if TYPE_CHECKING:
    from loomtui.chat.rehearsal import Comparison
    from loomtui.sandbox.strategies import Listing
    from loomtui.tick.triage import TriagedTwice
    from loomtui.trials.testing import Result


@click.group()
def command() -> None:
    """Write, check, test and compare strategies.

    \b
    loomtui strategy new mine --like recall
    loomtui strategy check mine
    loomtui strategy test mine
    loomtui strategy compare recall mine
    """


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """Every strategy, with what it does. A * marks the default."""
    rows = [_described(loom, listing) for listing in await loom.strategies.all()]
    lines = [
        (r["name"] + " *" * r["default"], "bundled" if r["bundled"] else "yours", r["error"] or r["summary"])
        for r in rows
    ]
    out.result(rows, table(lines))


@command.command()
@click.argument("name")
@click.option("--like", metavar="NAME", help="Start from a copy of this one.")
@with_loom
async def new(loom: Loom, out: Output, name: str, like: str | None) -> None:
    """Write a working strategy into your folder, and print its path."""
    path = loom.strategies.files.create(name, like)
    out.result(_described(loom, await loom.strategies.get(name)), str(path))


@command.command()
@click.argument("name")
@with_loom
async def edit(loom: Loom, out: Output, name: str) -> None:
    """Open a strategy in $EDITOR, then check it. A bundled one is first copied to your folder."""
    path = loom.strategies.files.editable(name)
    await loom.strategies.get(name)  # This is the version to fall back on if the edit breaks it.
    try:
        await asyncio.to_thread(click.edit, filename=str(path))
    except click.ClickException as error:
        raise LoomError(f"{error.message}. Set $EDITOR, or open {path} yourself.") from None
    report = await _checked(loom, name)
    out.failed = not report["ok"]
    out.result(report, _verdict(report))


@command.command()
@click.argument("name")
@with_loom
async def remove(loom: Loom, out: Output, name: str) -> None:
    """Set your file aside. If it stood in for a bundled strategy, that comes back."""
    path = loom.strategies.remove(name)
    out.result({"name": name, "path": path}, f"Removed. The file is now {path}")


@command.command()
@click.argument("name", required=False)
@with_loom
async def check(loom: Loom, out: Output, name: str | None) -> None:
    """Call each hook of a strategy on a sample store, with a stand-in model. Without NAME, all of them."""
    names = [name.removesuffix(".py")] if name else loom.strategies.files.names()
    reports = [await _checked(loom, one) for one in names]
    out.failed = not all(report["ok"] for report in reports)
    out.result(reports[0] if name else reports, "\n".join(map(_verdict, reports)))


@command.command()
@click.argument("name", required=False)
@click.option("-k", "words", default="", metavar="TEXT", help="Only the tests whose name holds this.")
@with_loom
async def test(loom: Loom, out: Output, name: str | None, words: str) -> None:
    """Run the tests in NAME.test.toml, beside the strategy. Without NAME, those of all strategies.

    Each test has a store of its own, and scripted replies in place of a model.
    """
    from loomtui.trials.cases import read_cases
    from loomtui.trials.testing import run_case

    files, results = loom.strategies.files, []
    for one in [name.removesuffix(".py")] if name else files.names():
        cases = read_cases(files.tests(one)) if files.tests(one).is_file() else []
        results += [await run_case(loom.settings, one, case) for case in cases if words in case.name]
    if not results:
        place = files.tests(name.removesuffix(".py")) if name else "NAME.test.toml, beside a strategy"
        raise NotFound(f"No test matches {words!r}." if words else f"There are no tests yet. Write them in {place}.")
    failed = sum(not result.ok for result in results)
    out.failed = bool(failed)
    out.result(results, "\n".join([*map(_tested, results), f"{len(results) - failed} passed, {failed} failed."]))


@command.command()
@click.argument("name")
@with_loom
async def versions(loom: Loom, out: Output, name: str) -> None:
    """The versions of a strategy that loaded, newest first. NAME@VERSION names one."""
    await loom.strategies.get(name)
    kept = loom.strategies.versions(name)
    rows = [(str(version), f"{version.loaded:%Y-%m-%d %H:%M}", version.description.summary) for version in kept]
    out.result([{"version": version.id, "loaded": version.loaded} for version in kept], table(rows))


@command.command()
@click.argument("a")
@click.argument("b")
@click.option("--turns", type=click.IntRange(1, 200), default=3, show_default=True, help="How many past turns.")
@click.option("--conversation", metavar="ID", help="Take them from this one. By default, the latest of all.")
@click.option("--ask", "questions", multiple=True, metavar="TEXT", help="Try this question instead.")
@click.option("--answers", is_flag=True, help="Really call the models, and show what they say.")
@click.option("--mail", is_flag=True, help="Compare their triage of recent mail. The name `reader` stands for no rule.")
@click.option("--days", type=click.IntRange(1, 3650), default=30, show_default=True, help="With --mail, how far back.")
@with_loom
async def compare(
    loom: Loom,
    out: Output,
    a: str,
    b: str,
    turns: int,
    conversation: str | None,
    questions: tuple[str, ...],
    answers: bool,
    mail: bool,
    days: int,
) -> None:
    """Replay past turns through two strategies, and show how their prompts differ.

    Each is NAME or NAME@VERSION. Nothing is stored, and no model is called without --answers.

    \b
    loomtui strategy compare recall mine --ask "When do we launch?" --answers
    loomtui strategy compare reader sales --mail
    """
    if mail:
        mails, printed = await loom.compare_triage(a, b, days=days, call_models=answers)
        for line in printed:
            out.note(line)
        out.result(mails, lambda: _triage_difference(out, a, b, mails))
        return
    results = await loom.chat.compare(
        a, b, conversation=conversation, turns=turns, questions=questions, answers=answers
    )
    out.result(results, lambda: "\n\n".join(map(_difference, results)))


def _described(loom: Loom, listing: "Listing") -> dict[str, Any]:
    live, error = listing.live, listing.error
    return {
        "name": listing.name,
        "path": str(listing.path),
        "bundled": listing.bundled,
        "default": listing.name == loom.settings.config.chat.strategy,
        "version": live and live.id,
        "summary": live.description.summary if live else "",
        "hooks": list(live.description.hooks) if live else [],
        "tools": list(live.description.tools) if live else [],
        "commands": list(live.description.commands) if live else [],
        "on_ticks": listing.name in loom.settings.config.loop.strategies,
        "options": live.description.options if live else {},
        "error": error and str(error),
        "line": error and error.line,
    }


async def _checked(loom: Loom, name: str) -> dict[str, Any]:
    from loomtui.trials.check import problems_of

    listing = await loom.strategies.get(name)
    report = _described(loom, listing)
    problems = [report["error"]] if listing.error else await problems_of(loom.settings, listing.usable())
    if problems and not listing.error:
        line = re.search(r", line (\d+): ", problems[0])
        report |= {"error": problems[0], "line": int(line[1]) if line else None}
    return report | {"ok": not problems, "problems": problems}


def _verdict(report: dict[str, Any]) -> str:
    if report["problems"]:
        return "\n".join(report["problems"])
    own = [*report["tools"], *(f"/{command}" for command in report["commands"])]
    untried = f". Only `strategy test` calls {', '.join(own)}." if own else ""
    return f"{report['name']}: ok (version {report['version']}; {', '.join(report['hooks']) or 'no hooks'}){untried}"


def _tested(result: "Result") -> str:
    details = [*result.failures, *(f"printed: {line}" for line in result.printed)] if not result.ok else []
    return "\n    ".join([f"{'ok  ' if result.ok else 'FAIL'} {result.strategy}: {result.test}", *details])


def _triage_difference(out: Output, a: str, b: str, mails: "list[TriagedTwice]") -> str:
    rows = [
        (one.id, out.date(one.time), one_line(one.author, 20), one_line(one.subject, 32), one.a.outcome, one.b.outcome)
        for one in mails
        if one.differs
    ]
    needing = [
        sum(verdict.needs != "nothing" for verdict in side) for side in ([m.a for m in mails], [m.b for m in mails])
    ]
    summary = (
        f"They differ on {len(rows)} of {count(len(mails), 'mail')}. Needing you: {a} {needing[0]}, {b} {needing[1]}."
    )
    return "\n".join([table([("", "", "", "", a, b), *rows]), summary]) if rows else summary


def _difference(result: "Comparison") -> str:
    sides = (result.a, result.b)
    rows = [
        (t.strategy, f"{t.tokens:,} tokens", ", ".join(f"{s.name} {s.tokens:,}" for s in t.slots), " ".join(t.warnings))
        for t in sides
    ]
    lines = [f"> {one_line(result.question)}", table(rows), *(result.diff or ["The prompts are the same."])]
    for trace, answer in zip(sides, result.answers or (), strict=False):
        lines += ["", f"── the answer of {trace.strategy}", answer]
    return "\n".join(lines)
