"""Checks that the ranking's weights are not fitted to the benchmark.

Weights are fitted on four conversations and scored on the fifth, each in turn. Then each signal is left out.
"""

import asyncio
import tempfile
from pathlib import Path

import numpy as np

from loomtui.loom import Loom
from loomtui.memory.recall.query import Query
from loomtui.memory.recall.ranking import WEIGHTS, Ranking
from loomtui.memory.recall.searcher import Searcher
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from tests.bench.corpus import cached_embeddings
from tests.bench.recall import CHATS, Conversation, K, chats, ingest


async def examples(conversation: Conversation, home: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each question, the signals of its shortlist, and each item's share of its evidence."""
    searcher, found = Searcher(), []

    def example(db, query, names, probe, evidence):
        ranking = Ranking(db, searcher.catalog, searcher.clues(db, query, names, db.now), probe)
        rows = ranking.shortlist(np.ones(len(searcher.catalog), bool), K)
        signals = ranking.signals(rows)
        shares = [(conversation.messages[row]["id"] in evidence) / len(evidence) for row in rows]
        return np.stack([signals.get(name, 0 * rows) for name in WEIGHTS], axis=1), np.array(shares)

    settings = Settings(Paths.under(home))
    settings.update({"me.timezone": "UTC"})
    async with Loom.open(settings) as loom:
        await ingest(loom, conversation)
        for question, evidence in conversation.questions:
            query = Query.read(question, settings.clock.now())
            names = await loom.store.read(searcher.names, query)
            probe = await loom.memory.vectors.probe(query.without([name.word for name in names]))
            found.append(await loom.store.read(example, query, names, probe, evidence))
    return found


def fit(signals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Softmax regression over each shortlist, by damped Newton steps."""
    weights, total = np.zeros(signals.shape[2]), shares.sum(axis=1, keepdims=True)
    flat = signals.reshape(-1, len(weights))
    for _ in range(12):
        odds = np.exp(signals @ weights)
        chances = odds / odds.sum(axis=1, keepdims=True)
        slope = (chances * total - shares).ravel() @ flat + 0.1 * weights
        means = np.einsum("qk,qks->qs", chances, signals)
        curve = (flat * (chances * total).reshape(-1, 1)).T @ flat - (means * total).T @ means
        step = np.linalg.solve(curve + 0.1 * np.eye(len(weights)), slope)
        weights -= step / max(1, 2 * np.sqrt(step @ slope / total.sum()))
    return weights


def recalls(signals: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.take_along_axis(shares, np.argsort(-signals @ weights)[:, :K], axis=1).sum(axis=1)


def gather() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = []
    for number, conversation in enumerate(chats()):
        with tempfile.TemporaryDirectory() as home, cached_embeddings():
            rows += [(*example, number) for example in asyncio.run(examples(conversation, Path(home)))]
    return tuple(map(np.array, zip(*rows, strict=True)))


def report(signals: np.ndarray, shares: np.ndarray, groups: np.ndarray) -> None:
    held_out = [
        recalls(signals[groups == n], shares[groups == n], fit(signals[groups != n], shares[groups != n]))
        for n in np.unique(groups)
    ]
    shipped = np.array(list(WEIGHTS.values()))
    whole = recalls(signals, shares, shipped).mean()
    print(f"recall@{K} on held-out conversations {np.concatenate(held_out).mean():.3f}; shipped weights {whole:.3f}")
    print(f"{'signal':<16}shipped  fitted  without it")
    for at, (name, fitted) in enumerate(zip(WEIGHTS, fit(signals, shares), strict=True)):
        without = recalls(signals, shares, np.where(np.arange(len(shipped)) == at, 0, shipped)).mean()
        print(f"{name:<16}{shipped[at]:7.1f}{fitted:8.1f}{without - whole:+12.3f}")


def main() -> None:
    if CHATS.exists():
        report(*gather())
    else:
        print(f"Skipped: {CHATS} is absent.")
