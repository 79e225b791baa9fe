"""What the classifiers see of a text's words. Training shares this file, so a change here needs `make train`."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache

from loomtui.memory.reading.sentences import is_question
from loomtui.memory.recall.stop_words import STOP_WORDS

_LINK_START = r"\b(?:[a-z]{2,10}://|www\.|mailto:|[\w-]{1,63}\.[a-z]{2,10}/)"
_LINK = re.compile(rf"{_LINK_START}[^\s<>]*[^\s<>?.,!)]|\b[\w.+-]{{1,64}}@[\w.-]{{1,255}}\w", re.I)
_QUOTED = re.compile(r"“[^”\n]{12,300}”|\"[^\"\n]{12,300}\"|„[^“\n]{12,300}“|«[^»\n]{12,300}»|「[^」\n]{1,300}」")
_TOKEN = re.compile(r"[$€£¥]|\d[\d,.:/]*\d\w*|\d\w*|n't|'(?:ll|d|ve|re|m|s)\b|[^\W\d]+?(?=n't)|[^\W\d]+|[?!,:;%]")
_DAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday mon tue tues thu thurs fri".split())  # noqa: SIM905
_MONTHS = frozenset(
    "january february march april june july august september october november december "  # noqa: SIM905
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_MONTHS_AND_MAY = _MONTHS | {"may"}  # Beside a number, "may" is no verb.
_SPELLINGS = {"'ll": "will", "n't": "not", "'ve": "have", "'re": "are", "'m": "am", "'d": "would", "ca": "can"}
_SPELLINGS |= {"wo": "will", "pls": "please", "plz": "please", "u": "you", "ur": "your", "thx": "thanks"}
_SPELLINGS |= {"tmrw": "tomorrow", "€": "$", "£": "$", "¥": "$"}
# The words that give a sentence its form. The rest say what it is about.
FORM_WORDS = STOP_WORDS | frozenset(
    "i you we me us your our my please let will would could can should must need not no if by before until "  # noqa: SIM905
    "now instead still yet any ? , : ! <day> <month> <number> <name> today tomorrow".split()
)
_ENDINGS = ("ing", "ed", "ly", "s")
_STEM = 5
_GIST = 180


def without_asides(sentence: str) -> str:
    """A link's question mark, or a question that is only being quoted, asks nothing."""
    return _QUOTED.sub("this", without_links(sentence))


def without_links(sentence: str) -> str:
    return _LINK.sub("link", sentence.replace("’", "'"))


@lru_cache(maxsize=4096)
def tokens(sentence: str) -> tuple[str, ...]:
    """In lower case, with each name, number, weekday and month replaced by its class."""
    found: list[str] = []
    written = _TOKEN.findall(without_asides(sentence))
    titled = sum(word[0].isupper() for word in written) * 2 > len(written)
    for word in written:
        token = _SPELLINGS.get(word.lower(), word.lower())
        if token[0].isdigit():
            token = "<number>"
        elif token in _DAYS:
            token = "<day>"
        elif token in _MONTHS:
            token = "<month>"
        elif found and not titled and word.istitle() and token not in FORM_WORDS:
            token = "<name>"
        found.append(token)
    return tuple(found)


def of_sentence(sentence: str) -> set[str]:
    """Its words, their runs and near pairs, and its form with the subject matter blanked out."""
    words = ["^", *tokens(sentence), "?$" if is_question(sentence) else ".$"]
    found = {*words, *_runs(words, 2), *_runs(words, 3), f"length {min(len(words) // 4, 6)}"}
    found.update(f"{word[:_STEM]}~" for word in words if len(word) >= _STEM and word[0] != "<")
    for gap in (2, 3, 4):
        found.update(f"{one} … {other}" for one, other in zip(words, words[gap:], strict=False) if one in FORM_WORDS)
    form = [words[0], *map(_form, words[1:-1]), words[-1]]
    for length in (2, 3, 4):
        found.update(f"form {run}" for run in _runs(form, length))
    found.add(f"{words[1]} … {words[-1]}")
    return found


def of_mail(subject: str, sentences: Iterable[str]) -> set[str]:
    found = {f"subject {word}" for word in tokens(subject)}
    count = 0
    for sentence in (subject, *sentences):
        words = ["^", *tokens(sentence)]
        found.update(words, _runs(words, 2), (f"{word[:_STEM]}~" for word in words if len(word) >= _STEM))
        count += 1
    return found | {f"sentences {min(count, 4)}"}


def gist(subject: str, sentences: Iterable[str]) -> str:
    """The part of a mail that is embedded to judge it as a whole."""
    return f"{subject[:80]}. {' '.join(sentences)}"[:_GIST].lstrip(". ")


def hashed(features: Iterable[str]) -> list[int]:
    """The weights hold these numbers, and so none of the text that they were trained on."""
    return [zlib.crc32(feature.encode(errors="replace")) for feature in features]


@lru_cache(maxsize=8192)
def topic_words(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    words = (word.lower() for word in _TOKEN.findall(without_asides(text)))
    return frozenset(
        _stem(word)
        for word in words
        if word.isalpha() and len(word) > 1 and word not in FORM_WORDS and word not in _DAYS and word not in _MONTHS
    )


def names(text: str) -> frozenset[str]:
    """The stems of its capitalised words, the first included only if it is an acronym."""
    written = _TOKEN.findall(text)
    capitalised = [word for at, word in enumerate(written) if word[0].isupper() and (at or not word.istitle())]
    return topic_words(" ".join(capitalised))


def values(text: str) -> frozenset[str]:
    """Its numbers, weekdays and months."""
    words = (word.lower() for word in _TOKEN.findall(text))
    return frozenset(word.rstrip("stndrh") if word[0].isdigit() else word[:3] for word in words if _is_value(word))


def kinds_of_value(text: str) -> frozenset[str]:
    """Whether it gives a "date", an "amount", both or neither. A number beside a month is part of the date."""
    words = [word.lower() for word in _TOKEN.findall(text)]
    kinds = set()
    for place, word in enumerate(words):
        if word in _DAYS:
            kinds.add("date")
        elif word[0].isdigit():
            beside = {*words[max(place - 1, 0) : place + 2]}
            kinds.add("amount" if beside.isdisjoint(_MONTHS_AND_MAY) else "date")
    return frozenset(kinds)


def _is_value(word: str) -> bool:
    return word[0].isdigit() or word in _DAYS or word in _MONTHS


def _stem(word: str) -> str:
    ending = next((ending for ending in ("ing", "ed", "es", "s", "e") if word.endswith(ending)), "")
    return (word.removesuffix(ending) if len(word) - len(ending) >= 3 else word)[:6]


def _form(word: str) -> str:
    if word in FORM_WORDS:
        return word
    return "_" + next((ending for ending in _ENDINGS if word.endswith(ending)), "")


def _runs(words: list[str], length: int) -> list[str]:
    return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]
