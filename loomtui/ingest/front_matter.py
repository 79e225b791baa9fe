"""The YAML or TOML properties at the top of a note."""

import re
import tomllib
from datetime import date
from typing import Any

_FENCED = re.compile(r"\s{0,8}(---|\+\+\+)[ \t]*\n(.{0,32000}?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PROPERTY = re.compile(r"([^\W\d][\w -]{0,40}?) ?[:=](.*)")
_PAGE_PROPERTY = re.compile(r"(?:- )?(?:([\w-]{1,40})::|\**(?i:(date|created|author))\**:\**) +(\S.*)")
_MOST_VALUES = 5000  # YAML aliases can multiply a few lines into billions of values


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The properties as JSON values, and the rest. Properties that cannot be read stay in the text."""
    if not (fenced := _FENCED.match(text)):
        return {}, text
    import yaml

    try:
        # The base loader keeps every value as written: `no` stays a word and 1.10 keeps its zero.
        loaded = tomllib.loads(fenced[2]) if fenced[1] == "+++" else yaml.load(fenced[2], yaml.BaseLoader) or {}
    except (yaml.YAMLError, ValueError, RecursionError):
        loaded = _line_by_line(fenced[2])
    try:
        properties = _as_json(loaded, [_MOST_VALUES])
    except (ValueError, RecursionError):
        return {}, text
    return (properties, text[fenced.end() :]) if isinstance(properties, dict) else ({}, text)


def _line_by_line(block: str) -> dict[str, str] | None:
    """For properties as people type them, with a colon in a title or a tab before an item."""
    properties: dict[str, str] = {}
    key = ""
    for line in filter(str.strip, block.split("\n")):
        if found := _PROPERTY.fullmatch(line):
            key, line = found[1], found[2]
        if not key:
            return None
        properties[key] = ", ".join(filter(None, [properties.get(key), line.strip().removeprefix("- ").strip("\"'")]))
    return properties


def page_properties(text: str) -> dict[str, str]:
    """Those of a note with no front matter: Logseq's `key:: value` lines at its top, or a plain `Date:` line there."""
    properties = {}
    for line in text[:2000].lstrip().split("\n")[:12]:
        if found := _PAGE_PROPERTY.fullmatch(line):
            properties[found[1] or found[2]] = found[3]
        elif line.strip() and not line.startswith("#"):
            break
    return properties


def plain(value: object) -> str:
    """A property on one line, without the brackets of its links."""
    if isinstance(value, dict):
        value = [f"{key} {text}" for key, inner in value.items() if (text := plain(inner))]
    if isinstance(value, list):
        return ", ".join(filter(None, map(plain, value)))
    return "" if value is None else " ".join(str(value).replace("[[", "").replace("]]", "").split())


def _as_json(value: object, left: list[int]) -> Any:
    left[0] -= 1 + (len(value) // 20 if isinstance(value, str) else 0)
    if left[0] < 0:
        raise ValueError("too many values")
    if isinstance(value, dict):
        return {str(key): _as_json(inner, left) for key, inner in value.items()}
    if isinstance(value, list):
        return [_as_json(inner, left) for inner in value]
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, str | int) else str(value)
