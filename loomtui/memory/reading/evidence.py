"""What the last stage sees of a mail: a few numbers that sum up the scores of its sentences and of its whole."""

from collections.abc import Collection, Mapping

import numpy as np

from loomtui.memory.reading.classifier import Scores, Vector, chance
from loomtui.memory.reading.sentences import is_question

_FLOOR = -6.0


def of_need(asking: Mapping[str, float], sentences: Collection[Scores], whole: Scores, *, notice: bool) -> Vector:
    """`asking` gives each sentence's odds of being a request to the reader.

    A person's mail needs a sentence that asks, so its whole can only count against that. A notice is judged as a whole.
    """
    overall = whole["needs"] if notice else max(-3.0, min(whole["needs"], 0.0))
    strongest = max([_FLOOR, *asking.values()])
    question = max((chance(odds + 2) for text, odds in asking.items() if is_question(text)), default=0.0)
    acts = [chance(_most(sentences, head)) for head in ("withdraws", "grave", "chases")]
    return np.array([1.0, strongest, overall, question, *acts], dtype=np.float32)


def of_stakes(sentences: Collection[Scores], whole: Scores) -> Vector:
    levels = [chance(whole[head]) for head in ("ordinary", "important", "grave")]
    return np.array([1.0, *levels, chance(_most(sentences, "grave"))], dtype=np.float32)


def _most(sentences: Collection[Scores], head: str) -> float:
    return max([_FLOOR, *(scores[head] for scores in sentences)])
