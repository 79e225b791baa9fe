"""A message given as named fields: a line of JSON Lines, an item of a JSON list or a row of a table."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates
from loomtui.ingest.problems import Unreadable

_CLOCK = re.compile(r"\d\d?:\d\d")
# The documented name comes first; the others are what other programs call the same thing.
NAMES = {
    "text": ("text", "content", "message", "body"),
    "id": ("id", "messageid", "uuid"),
    "thread": ("thread", "threadid", "conversation", "conversationid", "channel"),
    "author": ("author", "speaker", "sender", "from", "sendername", "user", "username", "role"),
    "time": (
        "time",
        "timestamp",
        "datetime",
        "date",
        "createdat",
        "created",
        "sentat",
        "ts",
        "timestampms",
        "datum",
        "fecha",
    ),
    "title": ("title", "subject"),
}


@lru_cache(maxsize=1024)
def plain_name(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


def known_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `NAMES` that have a value, however their keys are spelled."""
    given = {plain_name(key): value for key, value in fields.items() if value is not None and value != ""}
    known = {}
    for field, names in NAMES.items():
        for name in names:
            if name in given:
                known[field] = given[name]
                break
    if "date" in given and _CLOCK.match(str(given.get("time"))):  # The day and the hour in separate fields.
        known["time"] = f"{given['date']} {given['time']}"
    return known


def other_fields(fields: Mapping[str, Any]) -> list[str]:
    """The keys whose values `known_fields` does not take."""
    given = {plain_name(key) for key, value in fields.items() if value is not None and value != ""}
    taken = {next((name for name in names if name in given), None) for names in NAMES.values()}
    if any(plain_name(key) == "time" and _CLOCK.match(str(value)) for key, value in fields.items()):
        taken.add("date")
    return [key for key in fields if plain_name(key) not in taken]


def message(fields: object, dates: Dates) -> Entry:
    if not isinstance(fields, dict):
        raise Unreadable('is not an object such as {"text": "..."}')
    known = known_fields(fields)
    text = text_of(known.get("text"))
    if not text.strip():
        raise Unreadable('has no "text"')
    return Entry(
        text=text,
        source_id=_label(known.get("id")),
        thread=_label(known.get("thread")),
        author=_label(known.get("author")),
        title=_label(known.get("title")),
        time=dates.read(known["time"]) if str(known.get("time", "")).strip() else None,
    )


def text_of(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(text_of(part.get("text") if isinstance(part, dict) else part) for part in value)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def _label(value: object) -> str | None:
    if isinstance(value, dict):
        value = value.get("name") or value.get("id") or json.dumps(value, ensure_ascii=False)
    return None if value is None else str(value).strip() or None
