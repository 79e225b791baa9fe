"""`@tool` and `@command`: methods of a strategy that the model or the user can call by name."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_MARK = "_loomtui_mark"


def tool(method: F) -> F:
    """Offer `method(self, ctx, ...)` to the model.

    The model is told its docstring and its annotated arguments, and is given back what it returns.
    """
    setattr(method, _MARK, "tool")
    return method


def command(method: F) -> F:
    """Make `/NAME TEXT` call `method(self, ctx, text)`.

    What it returns is the reply, and no model is asked. If it returns `None`, the turn goes on to `build`.
    """
    setattr(method, _MARK, "command")
    return method


def mark_of(member: object) -> str | None:
    return getattr(member, _MARK, None)
