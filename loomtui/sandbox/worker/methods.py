"""Finds a strategy's hooks, tools and commands, and calls the last two."""

import difflib
import inspect
import re
from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

import msgspec

from loomtui.sandbox.worker.wire import Method
from loomtui.strategy.base import HOOKS, Strategy
from loomtui.strategy.context import Context
from loomtui.strategy.marks import mark_of
from loomtui.strategy.model import json_schema
from loomtui.strategy.slots import items_of

# A strategy that was written before these were hooks may have helpers of the same names.
_LATER_HOOKS = ("triage", "on_reply")
_TOOL_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")


class Unusable(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Methods:
    """The methods of one strategy's class. `class_line` is blamed for any that another file defines."""

    def __init__(self, found: type[Strategy], file: str, source: str, class_line: int) -> None:
        self._class, self._file, self._source, self._class_line = found, file, source, class_line
        self._functions = dict(inspect.getmembers(found, inspect.isfunction))

    def hooks(self) -> dict[str, int]:
        lines = {}
        for name in HOOKS:
            hook, model = getattr(self._class, name), getattr(Strategy, name)
            expected = list(inspect.signature(model).parameters)
            if hook is model or (name in _LATER_HOOKS and self._is_helper(name, expected)):
                continue
            lines[name] = self._checked_line(name)
            try:
                inspect.signature(hook).bind(*expected)
            except TypeError:
                raise Unusable(f"{name} must take ({', '.join(expected)})", lines[name]) from None
        return lines

    def marked(self, mark: str) -> dict[str, Method]:
        """The tools, or the commands."""
        return {name: self._described(name, mark) for name, one in self._functions.items() if mark_of(one) == mark}

    def misspelt_hooks(self) -> dict[int, str]:
        """Methods that nothing calls, and whose names are nearly those of hooks."""
        mistakes = {}
        for name, function in self._functions.items():
            if name in HOOKS or name.startswith("_") or mark_of(function) or self._is_used(name):
                continue
            for hook in difflib.get_close_matches(name.lower(), HOOKS, n=1, cutoff=0.75):
                mistakes[self._line(name)] = f"{name} is not a hook, so it is never called. Did you mean {hook}?"
        return mistakes

    def _is_used(self, name: str) -> bool:
        return bool(re.search(rf"""\.{name}\b|["']{name}["']""", self._source))

    def _is_helper(self, name: str, expected: list[str]) -> bool:
        function = self._functions.get(name)
        return function is None or (self._is_used(name) and list(inspect.signature(function).parameters) != expected)

    def _line(self, name: str) -> int:
        function = self._functions.get(name)
        here = function is not None and function.__code__.co_filename == self._file
        return function.__code__.co_firstlineno if function and here else self._class_line

    def _checked_line(self, name: str) -> int:
        if inspect.iscoroutinefunction(getattr(self._class, name)):
            raise Unusable(f"{name} must be a plain function, not async", self._line(name))
        return self._line(name)

    def _described(self, name: str, mark: str) -> Method:
        function, line = self._functions[name], self._checked_line(name)
        count = len(inspect.signature(function).parameters)
        if name in HOOKS or "__" in name or not _TOOL_NAME.fullmatch(name):
            raise Unusable(f"{name} cannot name a {mark}; use letters, digits and single _, and no hook's name", line)
        if mark == "command" and count not in (2, 3):
            raise Unusable(f"the command {name} must take (self, ctx) or (self, ctx, text)", line)
        if count < 2 or list(inspect.signature(function).parameters)[1].lstrip("_") not in ("ctx", "context", ""):
            raise Unusable(f"the {mark} {name} must take (self, ctx) before its own arguments", line)
        try:
            schema = json_schema(_arguments_of(function))
        except (TypeError, NameError) as error:
            raise Unusable(f"the arguments of {name} cannot be told to a model ({error})", line) from None
        if "$ref" not in str(schema["properties"]):
            del schema["$defs"]
        help = " ".join((inspect.getdoc(function) or name.replace("_", " ")).split())
        return Method(help[:2000], line, schema)


@cache
def _arguments_of(function: Callable[..., Any]) -> type[msgspec.Struct]:
    """Those after `self` and `ctx`. One without an annotation has the type of its default, or else is text."""
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    for name, parameter in list(inspect.signature(function).parameters.items())[2:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError(f"*{name} has no fixed name")
        if parameter.default is parameter.empty:
            fields.append((name, hints.get(name, str)))
        else:
            implied = str | None if parameter.default is None else type(parameter.default)
            fields.append((name, hints.get(name, implied), parameter.default))
    return msgspec.defstruct(function.__name__, fields, kw_only=True, forbid_unknown_fields=True)


def call_marked(strategy: Strategy, ctx: Context, name: str, given: dict[str, Any]) -> tuple[bool, str | None]:
    """Whether the arguments fit, and then the result as text, or else what is wrong with them."""
    try:
        arguments = msgspec.convert(given, _arguments_of(getattr(type(strategy), name)), strict=False)
    except msgspec.ValidationError as error:
        return False, f"Wrong arguments: {error}."
    result = getattr(strategy, name)(ctx, **msgspec.structs.asdict(arguments))
    if result is None or isinstance(result, str):
        return True, result
    try:
        return True, "\n".join(item.message.text if item.message else item.text for item in items_of(result))
    except TypeError:  # It is nothing that a slot could hold.
        return True, msgspec.json.encode(result, enc_hook=str).decode()
