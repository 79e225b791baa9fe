"""The part of a long text to show for a query."""

import re

from loomtui.domain.text import one_line
from loomtui.memory.recall.query import content_words, plain

_SEARCHED = 200_000  # characters
_STEM = 5


def excerpt(text: str, query: str, width: int) -> str:
    """One inert line of at most `width` characters, from where most of the query's words are."""
    stems = sorted({re.escape(word[:_STEM]) for word in content_words(query[:500])})
    if len(text) <= width or not stems:
        return one_line(text, width)
    found = [(match.start(), match[0].lower()) for match in re.finditer("|".join(stems), text[:_SEARCHED], re.I)][:500]

    def words_from(start: int) -> int:
        return len({stem for at, stem in found if start <= at < start + width * 3 // 4})

    best = max((0, *(at for at, _ in found)), key=words_from)
    start = text.find(" ", max(0, best - width // 5), best) + 1 or best
    return one_line(text, width) if best == 0 else "…" + one_line(text[start:], width - 1)


def words_matched(text: str, query: str) -> int:
    """How many of the query's words, judged by their start, are in `text`."""
    searched = plain(text[:_SEARCHED])
    return sum(word[:_STEM] in searched for word in content_words(query[:500]))
