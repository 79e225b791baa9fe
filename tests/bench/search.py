"""Warm hybrid search beside a float `vec0` scan of the same file, what it loses by not scanning, and the context."""

import asyncio
import random
import subprocess
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean, median
from unittest.mock import patch

import numpy as np

from loomtui.loom import Loom
from loomtui.memory import spans
from loomtui.memory.recall import evidence
from loomtui.memory.recall.catalog import Catalog
from loomtui.memory.vectors import passage_texts
from loomtui.store import vectors
from tests.bench import corpus
from tests.bench.figures import ms, p95, show, show_ratio, timed
from tests.bench.terminal import LOOMTUI, environment

QUERIES, SCANS = 200, 10
_FORMS = ("{}", "{}", "what do we know about {}", "what did {who} say about {}", "{} in March", "{thread}")
_SCAN = "a float vec0 scan"


def queries(size: int) -> list[str]:
    """A few words of a stored message, or its thread's subject. Some name its author or a month."""
    chance = random.Random(2)
    asked = []
    for line in chance.sample(list(islice(corpus.messages(seed=1), size)), QUERIES):
        words, thread = " ".join(line["text"].split()[1:8]), line["thread"].rpartition(" ")[0]
        asked.append(chance.choice(_FORMS).format(words, who=line["author"].split()[0], thread=thread))
    return asked


async def float_vectors(loom: Loom) -> tuple[np.ndarray, np.ndarray]:
    """For each passage, in order, its item's id and the model's own vector."""

    def embedded_texts(db) -> dict[int, tuple[str, str]]:
        db.run("BEGIN")
        db.run("INSERT INTO unembedded SELECT id FROM items")
        texts = vectors.next_waiting(db, False, corpus.FULL * 2, spans.READ)  # The claims come first.
        db.run("DELETE FROM unembedded WHERE item < 0")
        texts |= vectors.next_waiting(db, False, corpus.FULL * 2, spans.READ)
        db.connection.rollback()
        return dict(sorted(texts.items()))

    texts = await loom.store.maintain(embedded_texts)
    items, listed = zip(*((item, text) for item in texts for text in passage_texts(*texts[item])), strict=True)
    with corpus.cached_embeddings():
        parts = [await loom.models.embedder.passages(listed[at : at + 5000]) for at in range(0, len(listed), 5000)]
    return np.array(items), np.concatenate(parts)


def add_float_table(db, floats: np.ndarray) -> None:
    db.run(f"CREATE VIRTUAL TABLE floats USING vec0(vector float[{floats.shape[1]}] distance_metric=cosine)")
    db.run_many("INSERT INTO floats (vector) VALUES (?)", ((row.tobytes(),) for row in floats))


def scan(db, query: np.ndarray) -> None:
    """On the writing connection, or it would push what recall reads out of the reader's page cache."""
    db.rows("SELECT rowid FROM floats WHERE vector MATCH ? AND k = 10", query.tobytes())


async def share_of_exact(loom: Loom, asked: list[str], items: np.ndarray, floats: np.ndarray) -> float:
    """Against the same ranking given the float cosine of every item, and the text of the best thousand."""
    embedder, recall, shares = loom.models.embedder, loom.memory.recall, []
    embed, exact = embedder.queries, np.empty(0)
    items, starts, counts = np.unique(items, return_index=True, return_counts=True)

    async def embed_and_scan(texts):
        nonlocal exact
        rows = await embed(texts)
        exact = np.maximum.reduceat(floats @ rows[0], starts) - evidence._CHANCE * np.log(counts, dtype=np.float32)
        return rows

    for query in asked:
        found = {hit.id for hit in await recall.search(query, touch=False)}
        with (
            patch.object(embedder, "queries", embed_and_scan),
            patch.object(Catalog, "rough_cosines", lambda *_: exact),
            patch.object(evidence.Meaning, "_exact", lambda _, ids, __: exact[items.searchsorted(ids)]),
            patch.multiple("loomtui.memory.recall.ranking", _EXACT=1000, _READ=1000),
        ):
            if best := {hit.id for hit in await recall.search(query, touch=False)}:
                shares.append(len(found & best) / len(best))
    return mean(shares)


def cold_search(home: Path, query: str) -> float:
    started = time.perf_counter()
    subprocess.run([*LOOMTUI, "search", query], env=environment(home), capture_output=True, check=True)
    return time.perf_counter() - started


async def measure(home: Path, asked: list[str], size: int) -> None:
    seconds, of = defaultdict(list), f"{size:,} records"
    async with corpus.open_loom(home) as loom:
        items, floats = await float_vectors(loom)
        await loom.store.write(add_float_table, floats)
        await loom.context.build("warm up")
        for number, query in enumerate(asked):
            if number % (QUERIES // SCANS) == 0:
                seconds[_SCAN].append(await timed(loom.store.write(scan, floats[number])))
            seconds["search"].append(await timed(loom.memory.recall.search(query, touch=False)))
            # For another query, whose pages have not just been read.
            seconds["context"].append(await timed(loom.context.build(asked[number - QUERIES // 2])))
        share = await share_of_exact(loom, asked, items, floats)
    typical, full = {name: median(values) for name, values in seconds.items()}, size == corpus.FULL
    show_ratio(f"search, median, {of}", typical["search"], typical[_SCAN], _SCAN, 1 / 20 if full else None)
    show_ratio(f"search, p95, {of}", p95(seconds["search"]), typical[_SCAN], _SCAN, 1 / 10 if full else None)
    show(f"share of the exact top 10, {of}", f"{share:.1%}", "", "at least 95%", share >= 0.95)
    show_ratio(f"working context, {of}", typical["context"], typical["search"], "one search", 2)
    show(f"`loomtui search`, cold, {of}", ms(median(cold_search(home, query) for query in asked[:3])))


def main() -> None:
    for size in (corpus.TENTH, corpus.FULL):
        asked = queries(size)
        with corpus.home(size) as home:
            asyncio.run(measure(home, asked, size))
