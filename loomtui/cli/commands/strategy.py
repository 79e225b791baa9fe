import asyncio
from typing import TYPE_CHECKING, Any

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.loom import Loom

if TYPE_CHECKING:
    from loomtui.chat.rehearsal import Comparison
    from loomtui.sandbox.strategies import Listing

_TRIAL = "What should I do next?"


@click.group()
def command() -> None:
    """Write, check and compare strategies.

    \b
    loomtui strategy new mine --like recall
    loomtui strategy check mine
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
    """Load a strategy in the sandbox and build one prompt with it. Without NAME, all of them."""
    names = [name.removesuffix(".py")] if name else loom.strategies.files.names()
    reports = [await _checked(loom, one) for one in names]
    out.failed = not all(report["ok"] for report in reports)
    out.result(reports[0] if name else reports, "\n".join(map(_verdict, reports)))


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
@with_loom
async def compare(
    loom: Loom, out: Output, a: str, b: str, turns: int, conversation: str | None, questions: tuple[str, ...]
) -> None:
    """Replay past turns through two strategies, and show how their prompts differ.

    Each is NAME or NAME@VERSION. No model is called and nothing is changed.
    """
    results = await loom.chat.compare(a, b, conversation=conversation, turns=turns, questions=questions)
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
        "options": live.description.options if live else {},
        "error": error and str(error),
        "line": error and error.line,
    }


async def _checked(loom: Loom, name: str) -> dict[str, Any]:
    report = _described(loom, await loom.strategies.get(name))
    if not report["error"]:
        try:
            await loom.chat.preview(None, _TRIAL, strategy=name)
        except LoomError as error:
            report |= {"error": str(error), "line": getattr(error, "line", None)}
    return report | {"ok": not report["error"]}


def _verdict(report: dict[str, Any]) -> str:
    return report["error"] or f"{report['name']}: ok (version {report['version']}; {', '.join(report['hooks'])})"


def _difference(result: "Comparison") -> str:
    sides = (result.a, result.b)
    rows = [
        (t.strategy, f"{t.tokens:,} tokens", ", ".join(f"{s.name} {s.tokens:,}" for s in t.slots), " ".join(t.warnings))
        for t in sides
    ]
    return "\n".join([f"> {one_line(result.question)}", table(rows), *(result.diff or ["The prompts are the same."])])
