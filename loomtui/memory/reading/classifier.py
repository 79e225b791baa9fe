"""The trained parts of the built-in reader, and how they are applied. `training/` makes the weights.

Each head is a logistic regression over a text's words, so a score is log-odds: 0 means even odds. With the default
embedding model, `network` scores the same heads, and a second set of weights blends the two and weighs the result.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from loomtui.memory.reading import features

Vector = NDArray[np.float32]
Scores = dict[str, float]  # log-odds, by the question that they answer

FOLDER = Path(__file__).with_name("weights")
WORDS = FOLDER / "words.npz"
SENTENCE_HEADS = ("asks", "others", "promises", "delivers", "withdraws", "decides", "changes", "grave", "chases")
MAIL_HEADS = ("selling", "cold", "notice", "needs", "action", "ordinary", "important", "grave")


@dataclass(frozen=True, slots=True)
class Heads:
    """Several yes-or-no questions about one text."""

    names: Sequence[str]
    rows: Mapping[int, int]  # from a feature's hash to its row of `words`
    words: Vector
    bias: Vector
    blend: Vector  # three rows: what the words count for, what the network does, and a shift

    def score(self, found: set[str], heard: Vector | None = None) -> Scores:
        """`heard` is the network's score for each head."""
        rows = [self.rows[number] for number in features.hashed(found) if number in self.rows]
        total = self.bias + self.words[sorted(rows)].sum(axis=0) / math.sqrt(len(found))
        if heard is not None:
            total = blended(self.blend, total, heard)
        return dict(zip(self.names, total.tolist(), strict=True))

    def knows(self, word: str) -> bool:
        return features.hashed([word])[0] in self.rows


@dataclass(frozen=True, slots=True)
class Classifier:
    sentence: Heads
    mail: Heads
    common: frozenset[int]  # hashes of the topic words that turn up in any trade


@dataclass(frozen=True, slots=True)
class Weighing:
    """The last stage, which draws conclusions from the heads' scores."""

    person_needs: Vector  # over `evidence.of_need`
    notice_needs: Vector
    stakes: Vector  # over `evidence.of_stakes`; gives a level, and not odds
    same_matter: Vector  # over `pairs.describe`
    same_thing_owed: Vector
    overturns: Vector  # over `pairs.case_for_change`


@cache
def load() -> Classifier:
    def heads(part: str, names: Sequence[str]) -> Heads:
        rows = {number: row for row, number in enumerate(arrays[f"{part}_features"].tolist())}
        words = arrays[f"{part}_words"].astype(np.float32) * arrays[f"{part}_scale"]
        return Heads(names, rows, words, arrays[f"{part}_bias"], arrays[f"{part}_blend"])

    with np.load(WORDS) as arrays:
        common = frozenset(arrays["common"].tolist())
        return Classifier(heads("sentence", SENTENCE_HEADS), heads("mail", MAIL_HEADS), common)


def weighing_path(*, with_network: bool) -> Path:
    return FOLDER / ("weighing-network.npz" if with_network else "weighing-words.npz")


@cache
def weighing(*, with_network: bool) -> Weighing:
    with np.load(weighing_path(with_network=with_network)) as arrays:
        return Weighing(**arrays)


def blended(blend: Vector, words: Vector, heard: Vector) -> Vector:
    total: Vector = blend[0] * words + blend[1] * heard + blend[2]
    return total


def odds_of(likelihood: float) -> float:
    return math.log(max(likelihood, 1e-6) / max(1 - likelihood, 1e-6))


def chance(score: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, min(30.0, score))))
