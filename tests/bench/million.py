"""Launch, commands, search and memory at a million records, beside a tenth of that. Run only when asked for by name."""

import asyncio
from pathlib import Path
from statistics import median

from loomtui.domain.claims import Statement
from loomtui.domain.records import Voice
from tests.bench import corpus, idle, search, start
from tests.bench.figures import ms, p95, show, timed
from tests.bench.terminal import FILLED, LOOMTUI, Terminal

ROUNDS, QUERIES = 3, 60


async def searching(home: Path, asked: list[str]) -> dict[str, float]:
    async with corpus.open_loom(home) as loom:
        recall = loom.memory.recall
        loading = await timed(recall.warm())
        seconds = [await timed(recall.search(query, touch=False)) for query in asked]
        after_change = []
        for query in asked[:ROUNDS]:
            await loom.memory.claims.remember(Statement(text=f"A note on {query}", voice=Voice.USER))
            after_change.append(await timed(recall.search(query, touch=False)))
    return {
        "loading for the first search": loading,
        "search, median": median(seconds),
        "search, p95": p95(seconds),
        "search just after a change": median(after_change),
    }


def starting(home: Path, size: int) -> dict[str, float]:
    rounds = [
        {"a bare Textual app": start.bare_app(home), **start.app(home, size)}
        | {words: start.command(home, words) for words in ("cards list", "today", "state")}
        for _ in range(ROUNDS)
    ]
    return {name: median(one[name] for one in rounds) for name in rounds[0]}


def memory(home: Path) -> float:
    with Terminal(LOOMTUI, home) as app:
        app.wait_for(*FILLED)
        app.send("What was said about the invoice?\r")
        app.wait_for("memory · recall")
        app.settle()
        return idle.megabytes(app, "rss")


def main() -> None:
    asked, tenth = search.queries(corpus.FULL)[:QUERIES], {}
    for size in (corpus.FULL, corpus.MILLION):
        with corpus.home(size) as home:
            found = starting(home, size) | asyncio.run(searching(home, asked))
            for name, seconds in found.items():
                growth = f"{seconds / tenth[name]:.1f}x that of a tenth" if tenth else ""
                show(f"{name}, {size:,} records", ms(seconds), growth)
            show(f"memory (RSS), {size:,} records", f"{memory(home):.0f} MB")
        tenth = found
