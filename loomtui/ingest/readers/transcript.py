"""WebVTT and SRT. Cues that one speaker says in a row become one record."""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates, time_in_name
from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import SIZE
from loomtui.ingest.problems import Unreadable

_TIMING = re.compile(r"\s*(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?\s{0,9}--?>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{0,100})?\s([^<>]{1,100})>")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\[^{}]{0,50}\}")
_NAMED = re.compile(r"(?:>> ?|- )?(?:\[([^\[\]]{1,40})\]:?|([+\w][^:!?]{0,70}):) (.+)")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[|–-] .*")  # after a name: a company, pronouns
_ZOOM_START = re.compile(r"GMT(\d{8})-(\d{6})")


@dataclass(frozen=True, slots=True)
class _Cue:
    start: timedelta
    speaker: str | None
    text: str


def read(document: Document) -> Found:
    cues = _with_named_speakers(list(_cues(whole_text(document))))
    if not cues:
        raise Unreadable("has no text with timings")
    began = _start_in_name(document)
    # Named by its opening and not by its file, so that it stays one thread when it is renamed or corrected.
    opening = ascii([(cue.start, cue.speaker) for cue in cues[:3]])
    thread = f"transcript-{hashlib.sha256(opening.encode()).hexdigest()[:10]}"
    for number, turn in enumerate(_turns(cues), 1):
        yield Entry(
            text=turn.text,
            source_id=str(number),
            thread=thread,
            author=turn.speaker,
            time=began and began + turn.start,
            title=document.path.stem,
            place=str(timedelta(seconds=int(turn.start.total_seconds()))),
        )


def _cues(text: str) -> Iterator[_Cue]:
    lines = [line.strip() for line in text.split("\n")]
    timings = [(at, found) for at, line in enumerate(lines) if "->" in line and (found := _TIMING.match(line))]
    shown: list[str] = []
    for (at, timing), end in zip(timings, [*(at for at, _ in timings[1:]), len(lines)], strict=False):
        said = "\n".join(lines[at + 1 : end]).lstrip("\n").partition("\n\n")[0].rstrip().split("\n")
        if end < len(lines) and lines[end - 1].isdigit() and said[-1] == lines[end - 1]:
            said.pop()  # The next cue's number, where the blank line before it is missing.
        said, shown = _newly_shown(said, shown), said
        hours, minutes, seconds, fraction = (part or "0" for part in timing.groups())
        start = timedelta(hours=int(hours), minutes=int(minutes), seconds=float(f"{seconds}.{fraction}"))
        parts = [None, *_VOICE.split(" ".join(said))]
        for speaker, words in zip(parts[0::2], parts[1::2], strict=True):
            if plain := " ".join(html.unescape(_TAG.sub("", words or "")).split()):
                yield _Cue(start, speaker and html.unescape(speaker).strip(), plain)


def _newly_shown(lines: list[str], before: list[str]) -> list[str]:
    """Rolling captions show a line again as it moves up, or as it grows by a word."""
    now, then = ([" ".join(_TAG.sub("", line).split()) for line in cue[:8]] for cue in (lines, before))
    if not any(then) or _VOICE.findall(" ".join(lines)) != _VOICE.findall(" ".join(before)):
        return lines
    for size in range(min(len(now), len(then)), 0, -1):
        if now[:size] == then[-size:]:
            return lines[size:]
    grown, shorter = " ".join(now), " ".join(then)
    if (
        grown.startswith(f"{shorter} ")
        and shorter[-1] not in ".!?:"
        and not _NAMED.match(grown)
        and "<v" not in lines[0]
    ):
        return [grown[len(shorter) :], *lines[8:]]
    return lines


def _with_named_speakers(cues: list[_Cue]) -> list[_Cue]:
    """ "Ann: ..." names a speaker only where that is the file's habit, since "Note: ..." looks the same."""
    found = [None if cue.speaker else _NAMED.fullmatch(cue.text) for cue in cues]
    names = Counter(match[1] or match[2] for match in found if match)
    habit = names.total() * 2 > len(cues)
    named = []
    for cue, match in zip(cues, found, strict=True):
        name = match and (match[1] or match[2])
        is_speaker = name and _is_name(name) and (habit or name.isupper() or names[name] > 2)
        named.append(replace(cue, speaker=name, text=match[3]) if match and is_speaker else cue)
    return named


def _is_name(text: str) -> bool:
    """ "Lind, Nora" is one, and "Well, listen" is not."""
    name = _ASIDE.sub("", text)
    after_commas = [part.strip() for part in name.split(",")[1:]]
    return len(name.split()) <= 5 and not any(part[:1].islower() for part in after_commas) and not name.isdigit()


def _turns(cues: list[_Cue]) -> Iterator[_Cue]:
    turn = cues[0]
    for cue in cues[1:]:
        if cue.speaker != turn.speaker or len(turn.text) + len(cue.text) > SIZE:
            yield turn
            turn = cue
        else:
            turn = replace(turn, text=f"{turn.text} {cue.text}")
    yield turn


def _start_in_name(document: Document) -> datetime | None:
    """Cues count from the start of the recording. Only the file's name can say when that was."""
    if zoom := _ZOOM_START.search(document.path.name):
        return Dates(document.zone).maybe(f"{zoom[1]}T{zoom[2]}Z")
    return time_in_name(document.path, document.zone)
