"""Time zones that a calendar names but does not define, as Outlook's "(UTC+01:00) Amsterdam, Berlin, Bern"."""

import re
from datetime import datetime, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

_OFFSET = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])(\d\d?)(?:[:.]?(\d\d))?)?\)?", re.IGNORECASE)
_RECENT = (datetime(2025, 1, 15), datetime(2025, 7, 15))  # noqa: DTZ001 - put into each zone in turn


@lru_cache(maxsize=64)
def known_name(name: str) -> str | None:
    """The usual name of a zone, found by a place in `name` whose standard offset is the one that `name` gives."""
    offset = _OFFSET.match(name)
    places = name[offset.end() if offset else 0 :].strip()
    ahead = None
    if offset:
        ahead = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0)) * (-1 if offset[1] == "-" else 1)
    if ahead is not None and not places:
        return next((zone for zone in _places().values() if zone.startswith("Etc/") and _standard(zone) == ahead), None)
    for place in re.split(r"[,/;:()]| - ", places):
        zone = _places().get(_plain(place))
        if zone and ahead in (None, _standard(zone)):
            return zone
    return None


@cache
def _places() -> dict[str, str]:
    """Windows' names come last and win, so that "Central Time" is Chicago's."""
    cities = {zone.rpartition("/")[2]: zone for zone in sorted(available_timezones()) if "/" in zone}
    # The only places in Windows' list of display names that no zone is named after.
    cities |= {"New Delhi": "Asia/Kolkata", "Beijing": "Asia/Shanghai", "Abu Dhabi": "Asia/Dubai"}
    cities |= {"Brasilia": "America/Sao_Paulo", "Coordinated Universal": "UTC"}
    return {_plain(place): zone for place, zone in (cities | WINDOWS_TO_OLSON).items()}


def _plain(place: str) -> str:
    return " ".join(re.sub(r"\b(?:standard|daylight|summer|time)\b", "", place.lower().replace("_", " ")).split())


def _standard(zone: str) -> timedelta:
    return min(ZoneInfo(zone).utcoffset(time) or timedelta() for time in _RECENT)
