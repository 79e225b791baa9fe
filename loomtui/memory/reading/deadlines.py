"""Finds the date by which something is asked or promised, counted from when it was written."""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from loomtui.domain.errors import BadInput
from loomtui.domain.times import END_OF_DAY, parse_time
from loomtui.memory.reading.sentences import is_question

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5}
_COUNTS |= {"six": 6, "seven": 7, "ten": 10, "fourteen": 14, "thirty": 30}
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri|(?-i:Sat|Sun)"
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May)|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""\b(?:
        (?:(?:{_WEEKDAY}),?\ (?:the\ )?)?(?:
            (?P<dated>(?:{_DAY}\ (?:of\ )?(?:{_MONTH})|(?:{_MONTH})\.?\ (?:the\ )?{_DAY})(?:,?\ 20\d\d)?
                |20\d\d-\d\d-\d\d|\d\d?/\d\d?(?:/(?:20)?\d\d)?|\d\d?\.\d\d?\.20\d\d)
            |(?:(?<=the\ )|(?<=day\ )|(?<=by\ ))(?P<ordinal>[0-3]?\d)(?:st|nd|rd|th)
                (?!\ (?:floor|time|draft|edition|anniversary|party|class)))
        |(?P<next>next\ )?(?P<weekday>{_WEEKDAY})(?!,?\ (?:the\ )?\d\d?(?:st|nd|rd|th|\ (?:{_MONTH})))
            (?P<week>\ next\ week)?
        |(?P<tomorrow>tomorrow|tmrw|in\ the\ morning|overnight)
        |(?P<this_week>(?:end\ of\ (?:the|this)|end\ of|this)\ week|eow)
        |(?P<weekend>(?:the|this)\ weekend)
        |(?P<early>early\ )?(?P<next_week>next\ week)
        |(?P<month_end>end\ of\ (?:the\ |this\ )?month|month[ -]end|eom)
        |end\ of\ (?P<month>{_MONTH})
        |(?:with)?in\ (?:the\ next\ )?(?P<count>\d{{1,3}}|{"|".join(map(re.escape, _COUNTS))})
            \ (?P<working>working\ |business\ )?(?P<unit>hour|day|week|fortnight)s?
        |(?P<today>today|tonight|this\ (?:morning|afternoon|evening))
        |(?P<day_end>end\ of\ (?:the\ )?(?:day|play)|close\ of\ (?:business|play)|eod|cob)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOCK = re.compile(r"\b(?:(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d)? ?[ap]m|[012]?\d:[0-5]\d|noon)\b", re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:by|before|until|till|due|deadline|later than|ahead of|expires?|closes?|lapses?|ends?|cut-?off)"
    r"\b[^,;]{0,22}$",
    re.IGNORECASE,
)
_PAST = re.compile(r"\b(?:last|since|from|of|dated|every|was|were|sent|than|not)(?: on| the| on the)? $", re.IGNORECASE)
# "By 5" is an hour only where no noun follows it, and nothing before it is being made larger or smaller.
_BARE_HOUR = re.compile(
    rf"\b(?P<limit>by|before|until|till) (?P<hour>1[0-2]|[1-9])"
    rf"(?: o['’]clock|(?=[.,!?]?$|[.,!?] | (?:or|if|so|please|today|tomorrow|at the latest|(?:on )?(?:{_WEEKDAY}))\b))",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"\b(?:up|down|over|under|short|out|off|(?:in|de)creas|reduc|rais|lower|cut|gr[eo]w|fell|rose|multipl|divid)"
    r"(?:e|e?d|ing|y|ied)?(?: \w+){0,2} $",
    re.IGNORECASE,
)
_INVITATION = re.compile(
    r"\b(?:fancy|up for|join (?:us|me)|(?:are you|you['’]re|you are) (?:free|around|available|coming)|can you make it"
    r"|(?:like|want) to (?:come|meet|grab|get together)|(?:can|could|shall) we (?:meet|catch up))\b"
    r"|^(?:how about )?(?:lunch|dinner|breakfast|coffee|drinks)\b",
    re.IGNORECASE,
)
_DEMAND = re.compile(r"\b(?:please|need|you)\b", re.IGNORECASE)
_LONGEST_PAST = timedelta(days=183)


class Deadline(NamedTuple):
    when: datetime
    firm: bool  # the words call it a limit, as "by" and "expires" do


def find(sentence: str, written: datetime) -> Deadline | None:
    """The first date that the sentence calls a limit, or failing that the first coming date that it names."""
    found = list(_deadlines(_BARE_HOUR.sub(_in_working_hours, sentence), written))
    return next((deadline for deadline in found if deadline.firm), found[0] if found else None)


def only_invite(requests: Sequence[str]) -> bool:
    """Whether all that these words ask is to meet. Such a request ends with its day, and is not late after it."""
    rest = [words for words in requests if not _INVITATION.search(words)]
    return len(rest) < len(requests) and not any(is_question(words) or _DEMAND.search(words) for words in rest)


def _in_working_hours(bare: re.Match[str]) -> str:
    if _AMOUNT.search(bare.string[: bare.start()]):
        return bare[0]
    return f"{bare['limit']} {bare['hour']}{'am' if 8 <= int(bare['hour']) < 12 else 'pm'}"


def _deadlines(sentence: str, written: datetime) -> Iterator[Deadline]:
    matches = list(_DATE.finditer(sentence))
    for match in matches:
        before, after = sentence[: match.start()], sentence[match.end() :]
        firm = bool(_LIMIT.search(before)) or match[0].lower().startswith("within")
        if match["day_end"] and len(matches) > 1:
            continue  # "end of day Friday"
        if not firm and (_PAST.search(before) or (after[:2] in ("'s", "’s") and not before.endswith("for "))):
            continue
        if match["unit"] and match["unit"].lower() == "hour":
            yield Deadline(written + timedelta(hours=_count(match)), firm)
        elif (day := _day(match, written)) and day >= written.date():
            hour = _hour(before[-14:], written) or _hour(after[:14], written) or END_OF_DAY
            yield Deadline(datetime.combine(day, hour, written.tzinfo), firm)
    clock = _CLOCK.search(sentence)
    if clock and not matches and _LIMIT.search(sentence[: clock.start()]) and (limit := _hour(clock[0], written)):
        day = written.date() + timedelta(days=limit <= written.time())
        yield Deadline(datetime.combine(day, limit, written.tzinfo), True)


def _day(match: re.Match[str], written: datetime) -> date | None:
    today = written.date()
    monday = today - timedelta(days=today.weekday())
    if match["dated"] or match["month"]:
        return _on_calendar(match, written)
    if match["ordinal"]:
        coming = (today + timedelta(days=ahead) for ahead in range(62))
        return next((day for day in coming if day.day == int(match["ordinal"])), None)
    if match["weekday"]:
        weekday = _WEEKDAYS.index(match["weekday"][:3].lower())
        if match["next"] or match["week"]:
            return monday + timedelta(days=7 + weekday)
        return today + timedelta(days=(weekday - today.weekday()) % 7)
    if match["unit"]:
        return _after(today, _count(match), match["unit"].lower(), working=bool(match["working"]))
    if match["this_week"]:
        return today + timedelta(days=(4 - today.weekday()) % 7)
    if match["weekend"]:
        return monday + timedelta(days=6)
    if match["next_week"]:
        return monday + timedelta(days=8 if match["early"] else 11)
    if match["month_end"]:
        return _month_end(today)
    return today + timedelta(days=bool(match["tomorrow"]))


def _on_calendar(match: re.Match[str], written: datetime) -> date | None:
    words = match["dated"] or f"28 {match['month']}"
    try:
        found = parse_time(re.sub(r"(?i)\b(?:of|the) ", "", words), written)
        if written - found > _LONGEST_PAST and not re.search(r"20\d\d", words):
            found = found.replace(year=found.year + 1)  # "5 January", written in December
    except (BadInput, ValueError):
        return None  # 3/4 could be either of two days.
    return _month_end(found.date()) if match["month"] else found.date()


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _count(match: re.Match[str]) -> int:
    return _COUNTS.get(match["count"].lower()) or int(match["count"])


def _after(day: date, count: int, unit: str, *, working: bool) -> date:
    if not (working and unit == "day"):
        return day + timedelta(days=count * {"day": 1, "week": 7, "fortnight": 14}[unit])
    while count:
        day += timedelta(days=1)
        count -= day.weekday() < 5
    return day


def _hour(words: str, written: datetime) -> time | None:
    clock = _CLOCK.search(words)
    try:
        return parse_time(clock[0].replace(".", ":"), written).time() if clock else None
    except BadInput:
        return None
