"""Pydantic twins of the domain's values, so that the OpenAPI document cannot drift from what is sent."""

import types
from dataclasses import is_dataclass
from functools import cache, reduce
from operator import or_
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import create_model

from loomtui.domain.plain import public_fields

_PUBLIC_NAMES = {"RunEntry": "Run"}


@cache
def shape_of(kind: Any) -> Any:
    """The type of `plain(value)` for a value of this type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return reduce(or_, map(shape_of, arguments))
    if origin in (list, frozenset, set) or (origin is tuple and arguments[-1] is Ellipsis):
        return types.GenericAlias(list, shape_of(arguments[0]))
    if origin and origin is not Literal:
        return types.GenericAlias(origin, tuple(map(shape_of, arguments)))
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        fields: dict[str, Any] = {field.name: (shape_of(hints[field.name]), ...) for field in public_fields(kind)}
        return create_model(_PUBLIC_NAMES.get(kind.__name__, kind.__name__), **fields)
    return kind
