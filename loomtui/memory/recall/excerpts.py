"""The part of a long text to show for a query."""

import re
from collections.abc import Sequence

from loomtui.domain.text import one_line
from loomtui.memory import spans
from loomtui.memory.recall.query import content_words, plain

_SEARCHED = 200_000  # characters
_STEM = 5
_UNEMBEDDED = 600
_SHOWN = 1300
_WORDS = 0.5  # what holding all of the query's words is worth, as a cosine


def matching_passage(text: str, terms: Sequence[tuple[Sequence[str], float]], cosines: Sequence[float]) -> str:
    """A long text from the start of its best passage. `terms` holds the forms of each word, and its weight."""
    if len(text) <= spans.WHOLE:
        return text
    pieces = spans.spans(text)
    cosines = list(cosines) if len(cosines) == len(pieces) else [0.0] * len(pieces)
    # What lies beyond the embedded part can match by its words alone.
    pieces += [(start, start + _UNEMBEDDED) for start in range(spans.READ, min(len(text), _SEARCHED), _UNEMBEDDED)]
    cosines += [min(cosines)] * (len(pieces) - len(cosines))
    total = sum(weight for _, weight in terms) or 1
    patterns = [(_start_of_any(forms), weight / total) for forms, weight in terms]

    def score(at: int) -> float:
        piece = plain(text[slice(*pieces[at])].replace("’", "'"))
        return cosines[at] + _WORDS * sum(share for pattern, share in patterns if pattern.search(piece))

    best = max(range(len(pieces)), key=score)
    start = pieces[best][0]
    end = max(end for _, end in pieces[best : best + 3] if end - start <= _SHOWN or end == pieces[best][1])
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _start_of_any(forms: Sequence[str]) -> re.Pattern[str]:
    """Roughly as the index matches them: by a word's stem, and by a phrase whole."""
    stems = (plain(form)[: max(4, len(form) - 3)] if form.isalpha() else plain(form) for form in forms)
    return re.compile("|".join(f"(?<![a-z]){re.escape(stem)}" for stem in stems))


def excerpt(text: str, query: str, width: int) -> str:
    """One inert line of at most `width` characters, from where most of the query's words are."""
    start = match_start(text, query, width)
    return "…" + one_line(text[start:], width - 1) if start else one_line(text, width)


def match_start(text: str, query: str, width: int) -> int:
    """Where to begin so that the next `width` characters hold most of the query's words."""
    stems = sorted({re.escape(word[:_STEM]) for word in content_words(query[:500])}) if len(text) > width else []
    if not stems:
        return 0
    found = [(match.start(), match[0].lower()) for match in re.finditer("|".join(stems), text[:_SEARCHED], re.I)][:500]

    def words_from(start: int) -> int:
        return len({stem for at, stem in found if start <= at < start + width * 3 // 4})

    best = max((0, *(at for at, _ in found)), key=words_from)
    return text.find(" ", max(0, best - width // 5), best) + 1 or best


def words_matched(text: str, query: str) -> int:
    """How many of the query's words, judged by their start, are in `text`."""
    searched = plain(text[:_SEARCHED])
    return sum(word[:_STEM] in searched for word in content_words(query[:500]))
