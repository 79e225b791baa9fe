"""A WhatsApp chat: a text file in which each message starts with its time, written as the phone's language has it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped

_HALF = r"[ap]\.? ?m\.?|vorm\.|nachm\.|[上下中]午|早上|晚上|凌晨|午[前後]|오[전후]"
# Android ends the time with a dash, and an iPhone puts it in brackets.
_STAMP = re.compile(
    rf"^(?P<bracket>\[)?(?P<day>\d{{1,4}}[/.-] ?\d\d?[/.-] ?\d{{1,4}})\.?,? "
    rf"(?:(?:à|às|klo|kl\.|um) )?(?P<before>{_HALF})? ?"
    rf"(?P<hour>\d\d?)[:.](?P<rest>\d\d(?:[:.]\d\d)?) ?(?P<after>{_HALF})?(?(bracket)\]| [-–]) ",
    re.IGNORECASE | re.MULTILINE,
)
_AFTERNOON = ("p", "n", "下", "中", "晚", "午後", "오후")
_SAID = re.compile(r"(?:~ ?)?([^:\n\"“]{1,60}): (.*)", re.DOTALL)
_INVISIBLE = str.maketrans("\u202f\u00a0", "  ", "\u200e\u200f\u202a\u202c\u2068\u2069")
_LOG_LEVELS = {"debug", "info", "warn", "warning", "error", "trace", "fatal"}
_MARKED_AS_NOTICE = re.compile(r"\[[^\]]{1,40}\] [^:]{1,70}: \u200e")
_AROUND_NAME = re.compile(r"^.*WhatsApp(?:[ -]Chat)? (?:-|\w{1,4}) | ?\(\d+\)$", re.IGNORECASE)
_MOST_PASTED = 30  # lines with a time, in a row
_LATE = timedelta(days=1)  # Slow delivery and travel put true messages out of order by less.

_Start = tuple[re.Match[str], datetime | None]


def is_chat(text: str) -> bool:
    """A program's log has such lines too, but no people in them."""
    start = text[:4000].translate(_INVISIBLE).lstrip()
    said = (_SAID.match(start, stamp.end()) for stamp in _STAMP.finditer(start))
    names = {found[1].lower() for found in said if found}
    return bool(_STAMP.match(start) and names and not names & _LOG_LEVELS)


@dataclass(frozen=True, slots=True)
class _Said:
    author: str
    text: str
    time: datetime | None
    written: str  # its time, as part of its id


def chat(text: str, document: Document) -> Found:
    text, notices = _visible(text)
    found = list(_STAMP.finditer(text))
    stamps = _in_own_style(found)
    times = _times(stamps, document)
    if times is None:
        day = stamps[0]["day"]
        yield document.problem(f"was stored without times: {day!r} could start with the day or with the month")
    starts = _without_pasted(list(zip(stamps, times or [None] * len(stamps), strict=True)), notices)
    for _ in range(len(found) - len(starts)):
        yield Skipped(document.name, "looks pasted, and was kept as part of the message above it", "dated line")
    messages = []
    for (stamp, time), end in zip(starts, [*(stamp.start() for stamp, _ in starts[1:]), len(text)], strict=True):
        said = _SAID.match(text, stamp.end(), end)
        words = said[2].strip() if said else ""
        # A poll, a place and a file have the mark of a notice too.
        if not said or not words or (stamp.start() in notices and not re.search(r"\n|://|<", words)):
            yield Skipped(document.name, "is a notice from WhatsApp", "line")
        else:
            messages.append(_Said(said[1], words, time, time.isoformat() if time else stamp[0]))
    path = document.path
    title = path.parent.stem if path.stem == "_chat" else path.stem
    seen: Counter[str] = Counter()
    for one, chat_mark in zip(messages, _chat_marks(messages, title), strict=True):
        seen[one.written] += 1
        id = f"{chat_mark}/{one.written}#{seen[one.written]}"
        yield Entry(text=one.text, source_id=id, thread=title, author=one.author, time=one.time, title=title)


def _visible(text: str) -> tuple[str, set[int]]:
    """The text without its invisible marks, and where the lines start that an iPhone marked as its own."""
    lines: list[str] = []
    notices, at = set(), 0
    for line in text.split("\n"):
        if _MARKED_AS_NOTICE.match(line):
            notices.add(at)
        line = line.translate(_INVISIBLE)
        if line := line + "\n" if lines else (line + "\n").lstrip():
            lines.append(line)
            at += len(line)
    return "".join(lines), notices


def _in_own_style(stamps: list[re.Match[str]]) -> list[re.Match[str]]:
    """A copied message has its time in another style than the export's."""

    def style(stamp: re.Match[str]) -> tuple[bool, str]:
        return bool(stamp["bracket"]), re.sub(r"[\d ]", "", stamp["day"])

    own = style(stamps[0])
    runs = ((kind, list(run)) for kind, run in groupby(stamps, style))
    return [stamp for kind, run in runs if kind == own or len(run) > _MOST_PASTED for stamp in run]


def _without_pasted(starts: list[_Start], notices: set[int]) -> list[_Start]:
    """A few lines that go back in time belong to the message above them. Many mean that a clock was wrong."""
    kept: list[_Start] = []
    lines: set[str] = set()
    latest, at = None, 0

    def is_pasted(stamp: re.Match[str], time: datetime | None) -> bool:
        return bool(time and latest and time < latest and (latest - time > _LATE or _line(stamp) in lines))

    while at < len(starts):
        run = 0
        while run <= _MOST_PASTED and at + run < len(starts) and is_pasted(*starts[at + run]):
            run += 1
        if 0 < run <= _MOST_PASTED:
            at += run
            continue
        stamp, time = starts[at]
        kept.append((stamp, time))
        lines.add(_line(stamp))
        # Nothing is pasted into a notice, and the first one may bear the day of the export.
        latest = time if stamp.start() not in notices and _SAID.match(_line(stamp), len(stamp[0])) else None
        at += 1
    return kept


def _line(stamp: re.Match[str]) -> str:
    return stamp.string[stamp.start() : stamp.string.find("\n", stamp.end())]


def _chat_marks(messages: list[_Said], title: str) -> Iterator[str]:
    """What tells each message from the same words in another chat. An export has no id, and its file gets renamed.

    Two people's chat is known by their names. A group's members change, so there it is what someone else last said.
    """
    people = list(dict.fromkeys(one.author for one in messages))
    pair = sorted(people[:2] if len(people) > 1 else {*people, _AROUND_NAME.sub("", title)})
    context, is_group = pair, False
    for before, one in zip([None, *messages], messages, strict=False):
        is_group = is_group or one.author not in pair
        if is_group and before and before.author != one.author:
            context = [before.author, before.written]
        yield hashlib.sha256(ascii(context).encode()).hexdigest()[:10]


def _times(stamps: list[re.Match[str]], document: Document) -> list[datetime | None] | None:
    """Reads them with the day first and with the month first, and keeps the reading that can be true."""
    days = {stamp["day"] for stamp in stamps}
    readings = []
    for day_first in (True, False):
        dates = Dates(document.zone, day_first=day_first)
        read = {day: dates.maybe(day.replace(" ", "")) for day in days}
        readings.append([(day := read[stamp["day"]]) and day + _since_midnight(stamp) for stamp in stamps])
    settled = Dates(document.zone, lambda: days).day_first
    if settled is not None or readings[0] == readings[1]:
        return readings[0 if settled else 1]
    possible = [times for times in readings if _is_possible([time for time in times if time], document.now)]
    if len(possible) == 1:
        return possible[0]
    # Phones that put the month first write 3/2/25 and PM. Nearly all others pad the day and have no PM.
    if all(
        re.fullmatch(r"[1-9]\d?/[1-9]\d?/\d\d", stamp["day"]) and stamp["after"] in ("AM", "PM") for stamp in stamps
    ):
        return readings[1]
    if all(re.match(r"\d\d\D\d\d\D", stamp["day"]) and stamp["after"] not in ("AM", "PM") for stamp in stamps):
        return readings[0]
    return None


def _is_possible(times: list[datetime], now: datetime) -> bool:
    days = [time.date() for time in times]
    return days == sorted(days) and all(day <= now.date() for day in days[-1:])


def _since_midnight(stamp: re.Match[str]) -> timedelta:
    hour, half = int(stamp["hour"]), (stamp["before"] or stamp["after"] or "").lower()
    if half:
        hour = hour % 12 + 12 * half.startswith(_AFTERNOON)
    return timedelta(hours=hour, minutes=int(stamp["rest"][:2]), seconds=int(stamp["rest"][3:] or 0))
