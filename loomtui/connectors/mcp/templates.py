"""`{path.to.field}` templates over a tool's result. What is filled in is never read as a template again."""

import json
import re
from typing import Any

_FIELD = re.compile(r"\{([\w.@-]+)\}")


def pick(value: Any, path: str) -> Any:
    """`None` where the path leads nowhere."""
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def text(template: str, item: object) -> str:
    """Empty if the item has none of the template's fields."""
    values = {path: pick(item, path) for path in _FIELD.findall(template)}
    if values and all(value is None for value in values.values()):
        return ""
    return _FIELD.sub(lambda field: _spelled(values[field[1]]), template).strip()


def filled(template: Any, item: object) -> Any:
    """A value that is one field alone keeps its type, and its key is left out if the item has no such field."""
    if isinstance(template, dict):
        return {key: value for key, inner in template.items() if (value := filled(inner, item)) is not None}
    if isinstance(template, list):
        return [filled(inner, item) for inner in template]
    if isinstance(template, str):
        return pick(item, alone[1]) if (alone := _FIELD.fullmatch(template)) else text(template, item)
    return template


def _spelled(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
