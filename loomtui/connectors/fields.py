"""A kind's options as fields of a form, and typed text as their values. The command and the screen share this."""

import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import inspect

from loomtui.connectors import kinds, providers
from loomtui.domain.errors import BadInput

_PATHS = ("path", "maildir", "ca_file")


@dataclass(frozen=True, slots=True)
class Field:
    key: str
    help: str
    example: str | None  # only the fields that set-up asks for have one
    required: bool
    default: str  # as it would be typed
    shape: inspect.Type


def fields_of(kind: str) -> list[Field]:
    """Those that set-up asks for come first."""
    return sorted(_fields(kind), key=lambda field: field.example is None)


def table_from(kind: str, typed: Mapping[str, str], own_addresses: Sequence[str] = ()) -> dict[str, Any]:
    """The `[connectors.NAME]` table for what was typed. Empty fields are left out; `a.b` sets a key of a table."""
    shapes = {field.key: field.shape for field in fields_of(kind)}
    table: dict[str, Any] = {"kind": kind}
    for key, text in typed.items():
        outer, dot, inner = key.partition(".")
        try:
            if dot:
                table.setdefault(outer, {})[inner] = text if outer in ("env", "headers") else _loose(text)
            elif text.strip():
                table[key] = _value(key, text.strip(), shapes.get(key))
        except (ValueError, TypeError) as error:
            raise BadInput(f"`{key}` cannot be read: {error}.") from None
    table = providers.completed(table, next(iter(own_addresses), ""))
    kinds.options_from(table)
    return table


def _fields(kind: str) -> Iterator[Field]:
    options = inspect.type_info(kinds.load(kind).options_type)
    assert isinstance(options, inspect.StructType)
    for field in options.fields:
        if field.name not in ("kind", "trust"):
            shape, help, example = field.type, "", None
            if isinstance(shape, inspect.Metadata):
                help = (shape.extra_json_schema or {}).get("description", "")
                example = (shape.extra or {}).get("example")
                shape = shape.type
            yield Field(field.name, help, example, field.required, _typed(field.default), shape)


def _typed(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, tuple) else str(value) if isinstance(value, str | int | float) else ""


def _value(key: str, text: str, shape: inspect.Type | None) -> object:
    if shape is None or isinstance(shape, inspect.StrType):
        # The next sync may start in any folder.
        return str(Path(text).resolve()) if key in _PATHS and not text.startswith("~") else text
    if isinstance(shape, inspect.VarTupleType) and not text.startswith('["'):
        return shlex.split(text) if key == "command" else [part.strip() for part in text.split(",") if part.strip()]
    if isinstance(shape, inspect.BoolType):
        return {"yes": True, "y": True, "no": False, "n": False}.get(text.lower(), _loose(text.lower()))
    return _loose(text)


def _loose(text: str) -> object:
    """As TOML reads it, or else as text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
