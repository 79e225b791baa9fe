"""Fits a set of heads, and scores each example by a fit that has not seen it."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_curve

from loomtui.memory.reading import features
from training.targets import Example

FOLDS = 5


@dataclass(frozen=True)
class Recipe:
    strength: float  # scikit-learn's C
    fewest: int  # a feature that fewer examples have is left out


@dataclass(frozen=True)
class Trained:
    words: np.ndarray
    bias: float
    unseen: np.ndarray  # each example's score from a fit that left it out
    f1: float  # of those scores
    positives: int
    judged: int


class Table:
    """The examples as one matrix: a column for each feature."""

    def __init__(self, examples: Sequence[Example], recipe: Recipe) -> None:
        self.examples, self.recipe = examples, recipe
        hashes = [set(features.hashed(example.found)) for example in examples]
        counts = Counter(number for row, one in zip(hashes, examples, strict=True) if one.targets for number in row)
        self.vocabulary = sorted(number for number, count in counts.items() if count >= recipe.fewest)
        columns = {number: column for column, number in enumerate(self.vocabulary)}
        cells = [
            (row, columns[number], len(example.found) ** -0.5)
            for row, example in enumerate(examples)
            for number in hashes[row]
            if number in columns
        ]
        rows, used, sizes = zip(*cells, strict=True)
        self.words = sparse.csr_matrix((sizes, (rows, used)), shape=(len(examples), len(columns)))
        self.folds = np.array([zlib.crc32(example.group.encode()) % FOLDS for example in examples])

    def fit(self, head: str, among: np.ndarray | None = None) -> tuple[np.ndarray, float]:
        """The weights of the words, and the bias."""
        rows = np.flatnonzero([head in example.targets for example in self.examples])
        rows = rows if among is None else rows[among[rows]]
        answers = np.array([self.examples[row].targets[head] for row in rows])
        weights = np.array([self.examples[row].weights.get(head, 1.0) for row in rows])
        # A rare answer is weighted up, halfway to even.
        weights[answers] *= max(1.0, weights[~answers].sum() / weights[answers].sum()) ** 0.5
        emphasis = self._emphasis(rows, answers)
        matrix = self.words[rows] @ sparse.diags(emphasis)
        model = LogisticRegression(
            C=self.recipe.strength,
            solver="liblinear",
            dual=True,
            tol=0.01,
            max_iter=500,
            random_state=0,
            intercept_scaling=2,
        )
        found = model.fit(matrix, answers, sample_weight=weights).coef_[0]
        return found * emphasis, float(model.intercept_[0])

    def _emphasis(self, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Lets the features that lean to one answer take larger weights (Wang and Manning's NBSVM, 2012)."""
        present = self.words[rows] > 0
        yes, no = (np.asarray(present[side].sum(axis=0)).ravel() for side in (answers, ~answers))
        share = yes.sum() / (yes.sum() + no.sum())
        return 0.5 + 0.7 * np.abs(np.log((yes / share + 2) / (no / (1 - share) + 2)))

    def train(self, head: str) -> Trained:
        """Fits a head on all examples, and shifts it so that 0 is the best line between yes and no on unseen ones."""
        unseen = np.zeros(len(self.examples))
        for fold in range(FOLDS):
            held = self.folds == fold
            words, bias = self.fit(head, ~held)
            unseen[held] = self.words[held] @ words + bias
        judged = [at for at, example in enumerate(self.examples) if example.judges(head)]
        answers = np.array([self.examples[at].targets[head] for at in judged])
        line, f1 = _best_line(unseen[judged], answers)
        words, bias = self.fit(head)
        return Trained(words, bias - line, unseen - line, f1, int(answers.sum()), len(answers))

    def arrays(self, part: str, heads: Sequence[Trained]) -> dict[str, np.ndarray]:
        """As `classifier.load` reads them. A word's weight takes one byte."""
        words = np.stack([head.words for head in heads], axis=-1)
        scale = np.abs(words).max(axis=0) / 127
        return {
            f"{part}_features": np.array(self.vocabulary, dtype=np.uint32),
            f"{part}_words": np.rint(words / scale).astype(np.int8),
            f"{part}_scale": scale.astype(np.float32),
            f"{part}_bias": np.array([head.bias for head in heads], dtype=np.float32),
        }


def blend(words: np.ndarray, heard: np.ndarray, answers: np.ndarray) -> tuple[list[float], float]:
    """One head's column of `Heads.blend`, from scores of unseen examples, and the F1 that it gives."""
    model = LogisticRegression(C=1).fit(scores := np.stack([words, heard], axis=-1), answers)
    line, f1 = _best_line(model.decision_function(scores), answers)
    return [*model.coef_[0], model.intercept_[0] - line], f1


def _best_line(scores: np.ndarray, answers: np.ndarray) -> tuple[float, float]:
    """The middle of the thresholds that give nearly the best F1, which is steadier than the best itself."""
    precision, recall, lines = precision_recall_curve(answers, scores)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-9))[:-1]
    good = lines[f1 >= f1.max() - 0.01]
    line = float(good.min() + good.max()) / 2
    return line, float(f1_score(answers, scores > line))
