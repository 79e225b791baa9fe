"""Dates in a record mean what they meant when it was written."""

import re
from datetime import datetime, time
from itertools import islice

from loomtui.domain.errors import BadInput
from loomtui.domain.records import Record
from loomtui.domain.times import END_OF_DAY, parse_time

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_HALF_YEAR_DAYS = 183
_DUE = re.compile(r"(?:📅|\bdue(?: by| on)?:{0,2}|\bby) ?\(?(?=(\w[\w :./-]{1,30}))", re.IGNORECASE)
# "By Sun Li" and "by May Chen" name people, unlike "by Sun Mar 15", "by Friday Noon" and "by Fri EOD".
_NAME = re.compile(
    r"(?:Sun|Mon|Sat|Jan|Mar|April|May|June?|August) (?!Noon|Morning|Evening|Night)[A-Z][a-z]+(?![a-z]| \d)"
)


def resolve(words: str, record: Record, hour: time = time()) -> datetime | None:
    """The time that `words` name, or None. In a record with no time of its own, only a full date names one."""
    dated = _YEAR.search(words)
    if not (record.time or dated):
        return None
    try:
        found = parse_time(words, record.when, default=hour)
        if not dated and (record.when - found).days > _HALF_YEAR_DAYS and not words.endswith("ago"):
            return found.replace(year=found.year + 1)  # "5 January", written in December
    except (BadInput, ValueError):
        return None
    return found


def deadline(text: str, record: Record) -> datetime | None:
    """The date after `by`, `due` or `📅`."""
    found = (_named_by(match[1], record) for match in islice(_DUE.finditer(text), 3))
    return next(filter(None, found), None)


def _named_by(following: str, record: Record) -> datetime | None:
    words = [] if _NAME.match(following) else following.rstrip(". ").split()
    for length in range(len(words), 0, -1):
        if due := resolve(" ".join(words[:length]), record, END_OF_DAY):
            return due
    return None


def before_deadline(text: str, record: Record) -> str:
    """`text` up to where it names one."""
    dated = (match.start() for match in islice(_DUE.finditer(text), 3) if _named_by(match[1], record))
    return text[: next(dated, None)].rstrip(" ,(")
