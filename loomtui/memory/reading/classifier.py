"""The trained parts of the built-in reader, and how they are applied. `training/` makes the weights.

There are two sets of weights. One sees each text's words and its vector from the default embedding model, and the
other sees words alone. All the models are logistic regressions, so a score is log-odds: 0 means even odds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loomtui.memory.reading import features

Vector = NDArray[np.float32]
Scores = dict[str, float]  # log-odds, by the question that they answer

FOLDER = Path(__file__).with_name("weights")
EMBEDDING = "Xenova/all-MiniLM-L6-v2"  # the identity of the embedder that the weights were trained with
SENTENCE_HEADS = ("asks", "others", "promises", "delivers", "withdraws", "decides", "changes", "grave", "chases")
MAIL_HEADS = ("selling", "cold", "notice", "needs", "action", "ordinary", "important", "grave")


@dataclass(frozen=True, slots=True)
class Heads:
    """Several yes-or-no questions about one text."""

    names: Sequence[str]
    rows: Mapping[int, int]  # from a feature's hash to its row of `words`
    words: Vector
    dense: Vector  # a row for each dimension of the vector, so none for words alone
    bias: Vector

    def score(self, found: set[str], vector: Vector | None) -> Scores:
        rows = [self.rows[number] for number in features.hashed(found) if number in self.rows]
        total = self.bias + self.words[sorted(rows)].sum(axis=0) / math.sqrt(len(found))
        if len(self.dense) and vector is not None:
            total = total + vector @ self.dense
        return dict(zip(self.names, total.tolist(), strict=True))

    def knows(self, word: str) -> bool:
        return features.hashed([word])[0] in self.rows


@dataclass(frozen=True, slots=True)
class Classifier:
    sentence: Heads
    mail: Heads
    person_needs: Vector  # over `evidence.of_need`
    notice_needs: Vector
    stakes: Vector  # over `evidence.of_stakes`; gives a level, and not odds
    overturns: Vector  # over `pairs.describe`
    settles: Vector
    common: frozenset[int]  # hashes of the topic words that turn up in any trade

    @classmethod
    def of(cls, arrays: Mapping[str, Any]) -> "Classifier":
        def heads(part: str, names: Sequence[str]) -> Heads:
            rows = {number: row for row, number in enumerate(arrays[f"{part}_features"].tolist())}
            words = arrays[f"{part}_words"].astype(np.float32) * arrays[f"{part}_scale"]
            return Heads(names, rows, words, arrays[f"{part}_dense"], arrays[f"{part}_bias"])

        return cls(
            sentence=heads("sentence", SENTENCE_HEADS),
            mail=heads("mail", MAIL_HEADS),
            common=frozenset(arrays["common"].tolist()),
            **{name: arrays[name] for name in ("person_needs", "notice_needs", "stakes", "overturns", "settles")},
        )


def path_of(*, embedded: bool) -> Path:
    return FOLDER / ("embedding.npz" if embedded else "words.npz")


@cache
def load(*, embedded: bool) -> Classifier:
    with np.load(path_of(embedded=embedded)) as arrays:
        return Classifier.of(arrays)


def chance(score: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, score))))
