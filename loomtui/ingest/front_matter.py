"""The YAML or TOML properties at the top of a note."""

import re
import tomllib
from datetime import date
from typing import Any

_FENCED = re.compile(r"\s{0,8}(---|\+\+\+)[ \t]*\n(.{0,32000}?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_MOST_VALUES = 5000  # YAML aliases can multiply a few lines into billions of values


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The properties as JSON values, and the rest. Properties that cannot be read stay in the text."""
    if not (fenced := _FENCED.match(text)):
        return {}, text
    import yaml

    try:
        # The base loader keeps every value as written: `no` stays a word and 1.10 keeps its zero.
        loaded = tomllib.loads(fenced[2]) if fenced[1] == "+++" else yaml.load(fenced[2], yaml.BaseLoader) or {}
        properties = _as_json(loaded, [_MOST_VALUES])
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}, text
    return (properties, text[fenced.end() :]) if isinstance(properties, dict) else ({}, text)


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
