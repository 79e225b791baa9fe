"""Outside text stays text: the one place that makes it safe to show, compare and measure."""

import re
import unicodedata

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|[\]P^_X][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))")
# Control characters except tab and line feed, bidirectional overrides, and halves of surrogate pairs.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_ENDS = re.compile("\r\n?|[\u2028\u2029]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def inert(text: str, limit: int | None = None) -> str:
    """`text` without anything that a terminal would obey, cut to `limit` characters."""
    if limit is not None and len(text) > limit:
        text = f"{text[:limit]}… ({len(text) - limit:,} more characters)"
    return text if text.isprintable() else _CONTROLS.sub("", _ESCAPES.sub("", _LINE_ENDS.sub("\n", text)))


def one_line(text: str, width: int = 200) -> str:
    """The start of `text`, inert and on one line."""
    line = " ".join(inert(text[: width * 4 + 200]).split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def storable(text: str) -> str:
    """`text` with the two things that SQLite cannot hold, NUL and lone surrogates, replaced."""
    return _UNSTORABLE.sub("\ufffd", text)


def folded(text: str) -> str:
    """A form in which case, spacing and closing punctuation make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。")


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def holds_words(text: str, words: str) -> bool:
    """Whether folded `words` are in folded `text`, and not just as part of a longer word or number."""
    return words in text and re.search(rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])", text) is not None
