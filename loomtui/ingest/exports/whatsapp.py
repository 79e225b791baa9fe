"""A WhatsApp chat: a text file in which each message starts with its time, written as the phone's language has it."""

import re
from collections import Counter
from datetime import datetime, timedelta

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


def is_chat(text: str) -> bool:
    """A program's log has such lines too, but no people in them."""
    start = text[:4000].translate(_INVISIBLE).lstrip()
    said = (_SAID.match(start, stamp.end()) for stamp in _STAMP.finditer(start))
    names = {found[1].lower() for found in said if found}
    return bool(_STAMP.match(start) and names and not names & _LOG_LEVELS)


def chat(text: str, document: Document) -> Found:
    text = text.translate(_INVISIBLE).lstrip()
    stamps = list(_STAMP.finditer(text))
    times = _times(stamps, document)
    if times is None:
        day = stamps[0]["day"]
        yield document.problem(f"was stored without times: {day!r} could start with the day or with the month")
    path = document.path
    title = path.parent.stem if path.stem == "_chat" else path.stem
    seen: Counter[str] = Counter()
    for number, stamp in enumerate(stamps):
        end = stamps[number + 1].start() if number + 1 < len(stamps) else len(text)
        said = _SAID.match(text, stamp.end(), end)
        if not said or not said[2].strip():
            yield Skipped(document.name, "is a notice from WhatsApp", "line")
            continue
        time = times[number] if times else None
        written = time.isoformat() if time else stamp[0]
        seen[written] += 1
        id = f"{written}#{seen[written]}"
        yield Entry(text=said[2].strip(), source_id=id, thread=title, author=said[1], time=time, title=title)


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
