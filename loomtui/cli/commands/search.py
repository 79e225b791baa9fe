import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import time
from typing import Any

import click

from loomtui.cli.frame import time_option, with_loom
from loomtui.cli.output import Output
from loomtui.domain.records import Hit, Layer
from loomtui.domain.text import one_line
from loomtui.loom import Loom


@click.command()
@click.argument("query", nargs=-1)
@click.option("-k", "k", type=click.IntRange(min=0), default=10, metavar="N", help="At most this many hits (10).")
@click.option("--layer", "layers", multiple=True, type=click.Choice([*map(str, Layer)]), help="Only this layer.")
@click.option("--as-of", metavar="TIME", help="Search memory as it stood then.")
@click.option("--since", metavar="TIME", help="Nothing earlier than this.")
@click.option("--until", metavar="TIME", help="Nothing later than this.")
@click.option("--author", help="Part of an author's name, or an alias.")
@click.option("--source", help="A source's id, or part of its name.")
@click.option("--kind", help="A kind of record or claim, such as mail or decision.")
@click.option("--project", metavar="NAME", help="Only what belongs to this project.")
@click.option("--batch", is_flag=True, help="Read one query a line, and print one JSON array a line.")
@with_loom
async def command(loom: Loom, out: Output, query: tuple[str, ...], batch: bool, **options: Any) -> None:
    """Search all of memory, by words and by meaning.

    A query may name people and dates.

    \b
    loomtui search "what did Dana say about pricing last week"
    loomtui search launch date --layer interpretation --as-of 2026-02-01
    loomtui search --batch -k 5 < queries.txt
    """
    if batch == bool(query):
        raise click.UsageError("Give a QUERY, or --batch and one query on each line of standard input.")
    for name, hour in (("as_of", time.max), ("since", time.min), ("until", time.max)):
        options[name] = time_option(loom, f"--{name.replace('_', '-')}", options[name], past=True, default=hour)
    recall = loom.memory.recall
    await recall.warm()
    if note := await recall.note():
        out.note(note)
    if batch:
        out.json = True
        # A script's queries count as no access, so that their order cannot change their results.
        async for line in _lines():
            out.result(await recall.search(line, touch=False, **options), "")
        return
    hits = await recall.search(" ".join(query), **options)
    out.result(hits, lambda: "\n\n".join(_shown(hit, " ".join(query), out) for hit in hits))
    if not hits and not out.json:
        out.note("Nothing in memory matches that.")


async def _lines() -> AsyncIterator[str]:
    """Standard input, read on a thread that does not keep the process alive, so that Ctrl+C works while it waits."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError), open(0, "rb", closefd=False) as typed:
                for line in typed:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line.decode(errors="replace")


def _shown(hit: Hit, query: str, out: Output) -> str:
    from loomtui.memory.recall.excerpts import excerpt

    what = f"{hit.kind} ({hit.basis}, {hit.status})" if hit.basis else hit.kind
    instead = f", see {hit.replaced_by}" if hit.replaced_by else ""
    outdated = hit.outdated and ("outdated" if hit.misleading else "partly outdated") + instead
    heading = (hit.id, out.date(hit.time), what, hit.author, hit.title, hit.place != hit.title and hit.place, outdated)
    return f"{'  '.join(one_line(part, 60) for part in heading if part)}\n    {excerpt(hit.passage, query, 240)}"
