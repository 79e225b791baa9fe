"""The public JSON form of any value, the same for commands, MCP and HTTP."""

from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from datetime import datetime, tzinfo
from enum import Enum
from functools import cache
from typing import Any

import msgspec

# As a dataclass field's `metadata`, keeps the field out of the public form.
PRIVATE = {"private": True}

_AS_THEY_ARE = frozenset({type(None), str, int, bool, float})
_LISTS = (list, tuple, set, frozenset)


def plain(value: Any, zone: tzinfo) -> Any:
    """Times become ISO 8601 in `zone`, to the second."""
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, datetime):
        return value.astimezone(zone).isoformat(timespec="seconds")
    if isinstance(value, Enum):
        return value._value_
    if isinstance(value, _LISTS):
        return [plain(item, zone) for item in value]
    if is_dataclass(value):
        # Most fields need no call, and `state --json` has a hundred thousand of them.
        return {
            field.name: item if type(item := getattr(value, field.name)) in _AS_THEY_ARE else plain(item, zone)
            for field in public_fields(value.__class__)
        }
    if isinstance(value, Mapping):
        return {str(key): plain(item, zone) for key, item in value.items()}
    if isinstance(value, msgspec.Struct):
        return plain(msgspec.structs.asdict(value), zone)
    return msgspec.to_builtins(value, enc_hook=str)


@cache
def public_fields(shape: Any) -> tuple[Field[Any], ...]:
    return tuple(field for field in fields(shape) if not field.metadata.get("private"))
