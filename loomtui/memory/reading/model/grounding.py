"""Traces what the model reported back to the text that it was shown: its quotes, its wording and its dates."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from loomtui.domain.entities import is_short_for
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import folded
from loomtui.domain.times import END_OF_DAY
from loomtui.memory.curation.dates import resolve
from loomtui.memory.reading import deadlines
from loomtui.memory.reading.model.answer import When
from loomtui.memory.reading.model.request import Part
from loomtui.memory.recall.query import content_words

_STEM = 4
_RELATIVE_DAYS = 400  # how far from a record's time words without a year can point
_CALENDAR = " ".join([*calendar.month_name, *calendar.day_name])
# A figure of three digits or more, an address, or a capitalised word within a sentence. Days and years are left out,
# since the model writes out dates that the record only points to.
_PARTICULAR = re.compile(r"\b(?!20\d\d\b)\d[\d,.]+\d|\S+@\S+|(?<=\w )[A-Z]\w+")
_SPEAKER = re.compile(
    r"^[ \t>*_-]*(?:[\[(]?\d[\d:.]+[\])]? +)?([^\W\d][\w.' -]{0,40}?)(?: *[\[(][^\n\])]{1,30}[\])])?[*_]*:[*_]*\s",
    re.MULTILINE,
)
_MOST_WORDS_IN_A_NAME = 4
_NO_SPEAKERS = {"goal", "constraint", "decision", "decided", "commitment", "task", "todo", "risk", "preference"}
_NO_SPEAKERS |= {"hypothesis", "action item", "action", "note", "q", "a", "why", "owner", "due", "status", "pro", "con"}
# Models straighten these, or curl them, without noticing.
_SIGNS = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass(frozen=True, slots=True)
class Found:
    """A quote, as its record spells it."""

    part: Part
    words: str
    speaker: str | None = None  # who says it, where the record is the user's transcript and this is not their turn

    @property
    def mine(self) -> bool:
        return self.part.record.voice is Voice.USER and self.speaker is None


def find(quote: str, part: Part, user: str) -> Found | None:
    words = quote.translate(_SIGNS).strip().rstrip(".!。").split()
    if len("".join(words)) < 2:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    if match := pattern.search(part.text.translate(_SIGNS)):
        turns = _others_turns(part, user)
        speaker = next((name for name, start, end in turns if start < match.end() and match.start() < end), None)
        return Found(part, part.text[match.start() : match.end()], speaker)
    title = part.record.title or ""
    match = pattern.search(title.translate(_SIGNS))
    return Found(part, title[match.start() : match.end()]) if match else None


def by_voice(part: Part, user: str) -> tuple[str, str]:
    """The user's own words in a part, and everyone else's."""
    if part.record.voice is not Voice.USER:
        return "", f"{part.record.title or ''} {part.text}"
    own, others, at = [part.record.title or "", part.record.place or ""], [], 0
    for _, start, end in _others_turns(part, user):
        own.append(part.text[at:start])
        others.append(part.text[start:end])
        at = end
    return " ".join([*own, part.text[at:]]), " ".join(others)


def _others_turns(part: Part, user: str) -> list[tuple[str, int, int]]:
    """Who speaks from where to where, if a document of the user's is a transcript: lines that open with "Name:"."""
    if part.record.voice is not Voice.USER:
        return []
    labels = [match for match in _SPEAKER.finditer(part.text) if _could_be_name(match[1])]
    turns = Counter(label[1] for label in labels)
    mine = {name for name in turns if folded(name) == "me" or is_short_for(name, user) or is_short_for(user, name)}
    if len(turns) < 2 or not (mine or max(turns.values()) > 1):
        return []
    ends = [*(label.start() for label in labels[1:]), len(part.text)]
    return [(label[1], label.start(), end) for label, end in zip(labels, ends, strict=True) if label[1] not in mine]


def _could_be_name(label: str) -> bool:
    words = label.split()
    capitalised = not words[0][0].islower() and not words[-1][0].islower()
    return capitalised and len(words) <= _MOST_WORDS_IN_A_NAME and folded(label) not in _NO_SPEAKERS


def stems(texts: Iterable[str]) -> set[str]:
    """Words are compared by their starts, so that "launching" is found in "launch"."""
    return {word if word.isdigit() else word[:_STEM] for text in texts for word in content_words(text)}


def share_found(text: str, source: set[str]) -> float:
    """How much of `text` is among these stems. Dates are not counted."""
    wanted = {stem for stem in stems([text]) if not stem.isdigit()} - stems([_CALENDAR])
    return len(wanted & source) / len(wanted) if wanted else 1.0


def borrows(text: str, own: set[str], foreign: set[str], most: float) -> bool:
    """Whether `text` has a name or a figure, or more than a share of its words, that only the foreign text has."""
    wanted = {stem for stem in stems([text]) if not stem.isdigit()}
    borrowed = wanted & (foreign - own - stems([_CALENDAR]))
    return borrows_particular(text, own, foreign) or len(borrowed) > most * len(wanted)


def borrows_particular(text: str, own: set[str], foreign: set[str]) -> bool:
    return bool(stems(_PARTICULAR.findall(text)) & (foreign - own - stems([_CALENDAR])))


def date_of(when: When, parts: Iterable[Part], hour: time) -> datetime | None:
    """A date counts only with words from the conversation behind it, and from the day on which those were written."""
    for part in parts:
        if find(when.words, part, ""):
            return _resolved(when, part.record, hour)
    return None


def _resolved(when: When, record: Record, hour: time) -> datetime | None:
    """Models slip in counting days, so our reading of the words comes first. But they judge better which week it is."""
    ours, theirs = _named_by(when.words, record, hour), resolve(when.date, record, hour)
    if ours and theirs:
        apart = (theirs.date() - ours.date()).days
        vague = abs(apart) == 7 or (abs(apart) < 7 and "week" in when.words.lower())
        return ours + timedelta(days=apart) if vague else ours
    if ours:
        return ours
    if theirs and str(theirs.year) in when.words:
        return theirs
    return theirs if theirs and record.time and abs((theirs - record.time).days) <= _RELATIVE_DAYS else None


def _named_by(words: str, record: Record, hour: time) -> datetime | None:
    deadline = deadlines.find(words, record.time) if record.time else None
    if deadline is None:
        return resolve(words, record, hour)
    return (
        datetime.combine(deadline.when, hour, deadline.when.tzinfo)
        if deadline.when.time() == END_OF_DAY
        else deadline.when
    )
