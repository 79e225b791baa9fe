"""What the classifier sees of an open claim and some later words, to say whether they are about the same thing."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from loomtui.memory.reading import features
from loomtui.memory.reading.classifier import Scores, Vector

FAINTEST_SIGN = -0.55
_SURROUNDINGS = 600
_PLAIN = 3.0


@dataclass(frozen=True, slots=True)
class Side:
    text: str
    vector: Vector | None = None
    setting: str = ""  # what surrounds it, such as its subject and its author
    set_vector: Vector | None = None  # of the text in that setting


def setting(heading: str, sentences: Sequence[str]) -> str:
    return f"{heading} . {' '.join(sentences)[:_SURROUNDINGS]}"


def describe(earlier: Side, later: Side, common: Set[int]) -> Vector:
    """`common` holds the hashes of the words that too many texts share to tell anything."""
    wanted = features.topic_words(earlier.text)
    shared = wanted & features.topic_words(f"{later.text} . {later.setting}")
    shared |= features.topic_words(earlier.setting) & features.topic_words(later.text)
    rare = {word for word in shared if features.hashed([word])[0] not in common}
    old, new = features.values(earlier.text), features.values(later.text)
    found = [
        1.0,
        _likeness(earlier, later),
        min(len(rare), 1),
        min(len(rare), 3),
        min(len(shared) - len(rare), 2),
        bool(features.names(earlier.text) & rare),
        bool(old and new),
        bool(old & new),
    ]
    return np.array(found, dtype=np.float32)


def sign_of_change(scores: Scores) -> float:
    """A new decision may take the place of an old one without saying so."""
    return max(scores["changes"], min(scores["decides"] - 1, 0.0))


def worth_quoting(about: float, changes: float) -> float:
    """Of the sentences that may change a claim: "Bad news, I'm afraid" is a clear sign, and a poor quote."""
    return about + min(changes, _PLAIN)


def case_for_change(*, of_words: float, of_whole: float, changes: float) -> Vector:
    """The odds that a sentence is about a claim, that its whole record is, and that it changes something.

    They are capped, because one very strong sign must not make up for the lack of another.
    """
    return np.array([1.0, *(min(odds, _PLAIN) for odds in (of_words, of_whole, changes))], dtype=np.float32)


def _likeness(one: Side, other: Side) -> float:
    """The cosine of their vectors, with or without their settings. It is 0 for words alone."""
    ours = [vector for vector in (one.vector, one.set_vector) if vector is not None]
    theirs = [vector for vector in (other.vector, other.set_vector) if vector is not None]
    return max((float(a @ b) for a in ours for b in theirs), default=0.0)
