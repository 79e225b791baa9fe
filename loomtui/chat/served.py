"""How a `ctx` call finds its method in the host. A `@served` method's annotations are the check on its arguments."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from msgspec import Meta

from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line

F = TypeVar("F", bound=Callable[..., Any])
Count = Annotated[int, Meta(ge=0, le=200)]
Size = Annotated[int, Meta(ge=0, le=10**9)]

_SERVED: dict[str, Callable[..., Any]] = {}


def served(method: F) -> F:
    _SERVED[method.__name__] = method
    return method


async def serve(name: str, arguments: dict[str, Any], *owners: object) -> Any:
    """Calls the served method `name` on whichever of `owners` has it."""
    if name not in _SERVED:
        raise BadInput(f"The host has no service {one_line(name, 40)!r}.")
    try:
        checked = msgspec.convert(arguments, _arguments_of(name))
    except msgspec.ValidationError as error:
        raise BadInput(f"{name}: {error}") from None
    owner = next(one for one in owners if getattr(type(one), name, None) is _SERVED[name])
    return await _SERVED[name](owner, **msgspec.structs.asdict(checked))


@cache
def _arguments_of(name: str) -> type[msgspec.Struct]:
    hints = get_type_hints(_SERVED[name], include_extras=True)
    return msgspec.defstruct(name, [field for field in hints.items() if field[0] != "return"])
