"""Picks the sentences that best stand for a conversation."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from loomtui.domain.text import one_line
from loomtui.memory.recall.query import content_words
from loomtui.store.digests import Said

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^\sa-z0-9])|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*>])")
_MOST_RECORDS = 1500
_FEWEST_WORDS = 3


def extracts(said: Sequence[Said], retention: Mapping[str, float], most: int) -> list[tuple[Said, str]]:
    """In the order said. A sentence scores by its share of the conversation's recurring words and by its record's
    retention, and words already covered then count for less (SumBasic, Nenkova and Vanderwende 2005).
    """
    held = sorted(said, key=lambda one: (retention[one.id], len(one.opening)), reverse=True)[:_MOST_RECORDS]
    sentences = [
        (one, one_line(sentence, 240), words)
        for one in sorted(held, key=lambda one: (one.time, int(one.id[1:])))
        for sentence in _SENTENCE_END.split(one.opening)
        if len(words := content_words(sentence)) >= _FEWEST_WORDS and not sentence.lstrip().startswith(">")
    ]
    weights = {word: math.log1p(n) for word, n in Counter(w for *_, words in sentences for w in words).items()}

    def worth(at: int) -> float:
        one, text, words = sentences[at]
        telling = 0.6 if text.endswith(("?", "!")) else 1.3 if any(word.isdigit() for word in words) else 1
        return telling * (0.25 + retention[one.id]) * sum(map(weights.__getitem__, words)) / math.sqrt(len(words))

    left = set(range(len(sentences)))
    chosen: list[int] = []
    while left and len(chosen) < most:
        chosen.append(best := max(sorted(left), key=worth))
        left = {at for at in left if sentences[at][2] != sentences[best][2]}
        for word in sentences[best][2]:
            weights[word] /= 3
    return [sentences[at][:2] for at in sorted(chosen)]
