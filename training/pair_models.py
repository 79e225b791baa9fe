"""Fits the two classifiers that compare an open claim with later words."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from loomtui.memory.reading import features, pairs
from loomtui.memory.reading.pairs import Side
from training.examples import Pair

_COMMON_WORDS = 200
# Most of what is compared in use has nothing to do with the claim, so each pair is also mixed up this many times.
_MIXED_UP = 3
_NEIGHBOURS = 40  # It is mixed up with claims like its own, since all of one person's mail is from one trade.


def common_words(texts: Sequence[str]) -> list[int]:
    counts = Counter(word for text in texts for word in sorted(features.topic_words(text)))
    return sorted(features.hashed(word for word, _ in counts.most_common(_COMMON_WORDS)))


def fit(
    labelled: Sequence[Pair], vectors: Mapping[str, np.ndarray], common: set[int], embedded: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Tells a claim's own later words from a similar claim's. Other heads say whether they act at all."""
    chooser = random.Random(0)
    claims = sorted({pair.earlier for pair in labelled})
    matrix = np.stack([embedded[claim] for claim in claims])
    rows, answers = [], []
    for pair in (pair for pair in labelled if pair.yes):
        nearest = np.argsort(-(matrix @ embedded[pair.earlier]))[1 : _NEIGHBOURS + 1]
        others = [claims[at] for at in chooser.sample(nearest.tolist(), _MIXED_UP)]
        for earlier in (pair.earlier, *others):
            sides = Side(earlier, vectors.get(earlier)), Side(pair.later, vectors.get(pair.later))
            rows.append(pairs.describe(*sides, common))
            answers.append(earlier == pair.earlier)
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    return model.fit(np.stack(rows), answers).coef_[0].astype(np.float32)
