"""Reads a query: its keywords, the dates that it names, and what it asks for."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.text import storable
from loomtui.memory.recall.periods import Period, find_periods
from loomtui.memory.recall.stop_words import STOP_CHARACTERS, STOP_WORDS
from loomtui.store.index import UNSPACED, unstroked

_LONGEST = 2000  # characters; the rest of a pasted text is not searched for
_MOST_WORDS = 32
_WORD = re.compile(r"[^\W_]+")
_UNSPACED_RUN = re.compile(f"(?:{UNSPACED.pattern})+")
_HIRAGANA = re.compile("[\u3040-\u309f]")
# Words that belong together: in quotes, or joined as in INV-1042 or sam@example.com.
_TOGETHER = re.compile(r'["“]([^"“”]{3,80})["”]|(?<!\w)([^\W_]+(?:[-_./@:][^\W_]+)+)')
_ASKS_WHEN = re.compile(r"\W*(when|since when|how long|(in |on )?(what|which) (year|month|date|day|time))\b")
# How a question about a conversation starts. Left in, it would find whoever spoke of summarising or discussing.
_FRAME = re.compile(
    r"\b(?:summari[sz]e|(?:when|while) (?:discussing|talking about)|(?:the )?discussions? (?:about|on|of|regarding))\b"
    r"|^what (?:did|does|do|was) .{0,40}?\b(?:say|said|think|discuss|discussed|mention) (?:about|of|on|regarding)\b",
    re.IGNORECASE,
)
_ASKS_OF_ME = re.compile(r"\bI\b|\b(?:did|do|have|had|was|am) i\b")
_TOLD_TO_ME = re.compile(r"(?i)\b(?:did you|you (?:\w+ed|said|told|gave|wrote)|did (?!i\b)\w+ (?:say|tell|ask))\b")
_ASKS_OVERVIEW = re.compile(r"\b(summar|digest|overview|recap|what happened)")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    words: tuple[str, ...]  # as typed, without stop words and dates
    phrases: tuple[str, ...]
    periods: tuple[Period, ...]
    asks_when: bool
    asks_overview: bool
    asker: tuple[str, ...] = ()  # the user's name and addresses, if it asks what they themselves did or said

    @classmethod
    def read(cls, typed: str, now: datetime, me: tuple[str, ...] = ()) -> "Query":
        """`me` is the user's name, then their addresses."""
        text = " ".join(unicodedata.normalize("NFKC", storable(typed[:_LONGEST]))[:_LONGEST].split())
        periods, undated = find_periods(text, now)
        every = _WORD.findall(_UNSPACED_RUN.sub(" ", undated))
        words = [word for word in every if _tells(word, first=word is every[0])] + _unspaced_words(undated)
        words = words or ([] if periods else every + _UNSPACED_RUN.findall(undated))
        phrases = [quoted or joined for quoted, joined in _TOGETHER.findall(undated)]
        phrases += [period.written for period in periods if period.written]
        return cls(
            text=text,
            words=tuple({plain(word): word for word in words}.values())[:_MOST_WORDS],
            phrases=tuple(dict.fromkeys(phrases))[:4],
            periods=tuple(periods[:8]),
            asks_when=bool(_ASKS_WHEN.match(text.lower())),
            asks_overview=bool(_ASKS_OVERVIEW.search(text.lower())),
            asker=me if _ASKS_OF_ME.search(text) and not _TOLD_TO_ME.search(text) else (),
        )

    def without(self, names: list[str]) -> str:
        """The text to embed. A name would pull in every message that merely greets that person."""
        if not names or len(names) == len(self.words):
            text = self.text
        else:
            text = re.sub(rf"\b(?:{'|'.join(map(re.escape, names))})(?:['’]s)?\b", "", self.text, flags=re.IGNORECASE)
        subject = _FRAME.sub("", " ".join(text.split()))
        return subject if content_words(subject) else text


def plain(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    apart = unstroked(unicodedata.normalize("NFKD", text.casefold()))
    return "".join(c for c in apart if not "\u0300" <= c <= "\u036f")


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def name_words(name: str) -> list[str]:
    """Those by which a query can name this person. Without spaces, a family or given name is a pair of characters."""
    return list(dict.fromkeys([*words_of(name)[:4], *map(plain, _unspaced_words(name[:8]))]))


def content_words(text: str) -> set[str]:
    return set(words_of(_UNSPACED_RUN.sub(" ", text))).union(_unspaced_words(text)) - STOP_WORDS


def _tells(word: str, *, first: bool) -> bool:
    """Capitals rescue a stop word: "Will", "IT", "US"."""
    if word.lower() not in STOP_WORDS:
        return True
    return (word in ("Will", "May", "Don") and not first) or word in ("IT", "US", "WHO")


def _unspaced_words(text: str) -> list[str]:
    """Overlapping pairs of characters stand in for words, leaving out those that are only grammar."""
    words = []
    for run in _UNSPACED_RUN.findall(STOP_CHARACTERS.sub(" ", text)):
        parts = [part for part in _HIRAGANA.split(run) if part] or [run]
        words += [part[at : at + 2] for part in parts for at in range(max(1, len(part) - 1))]
    return words
