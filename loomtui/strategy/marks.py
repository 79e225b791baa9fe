"""`@tool` and `@command`: methods of a strategy that the model or the user can call by name."""

from collections.abc import Callable
from typing import Any, Never, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_MARK = "_loomtui_mark"


def tool(method: F | None = None, **settings: Never) -> F:
    """Offer `method(self, ctx, ...)` to the model.

    The model is told its docstring and its annotated arguments, and is given back what it returns.
    """
    return _marked(method, "tool")


def command(method: F | None = None, **settings: Never) -> F:
    """Make `/NAME TEXT` call `method(self, ctx, text)`.

    What it returns is the reply, and no model is asked. If it returns `None`, the turn goes on to `build`.
    """
    return _marked(method, "command")


def _marked(method: F | None, mark: str) -> F:
    """The marks take any arguments only so that this can say what to write instead."""
    if not callable(method):
        raise TypeError(f"write @{mark} with no parentheses; it takes its name and help from the method and docstring")
    setattr(method, _MARK, mark)
    return method


def mark_of(member: object) -> str | None:
    return getattr(member, _MARK, None)
