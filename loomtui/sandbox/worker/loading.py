"""Turns a strategy's source into its class, and its exceptions into a line and a message."""

import inspect
import linecache
import sys
import traceback
from types import ModuleType

from loomtui.domain.text import storable
from loomtui.sandbox.worker.wire import Description, Failed
from loomtui.strategy.base import HOOKS, Strategy
from loomtui.strategy.options import Option

_MODULE = "strategy"


class Unusable(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def load(file: str, source: str) -> tuple[type[Strategy], Description]:
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = file
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    found = _the_class(module, source)
    options = {name: value for name, value in inspect.getmembers(found) if isinstance(value, Option)}
    declared = [name for base in reversed(found.__mro__) for name in vars(base) if name in options]
    summary = inspect.cleandoc(found.__doc__ or module.__doc__ or "").partition("\n")[0]
    return found, Description(summary[:200], _hooks(found, source), {name: options[name] for name in declared})


def _the_class(module: ModuleType, source: str) -> type[Strategy]:
    classes = [
        value
        for value in dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
        if issubclass(value, Strategy) and value is not Strategy
    ]
    leaves = [one for one in classes if not any(other is not one and issubclass(other, one) for other in classes)]
    if not leaves:
        raise Unusable("there is no class that extends Strategy", 1)
    if len(leaves) > 1:
        names = " and ".join(leaf.__name__ for leaf in leaves)
        raise Unusable(f"a file holds one strategy, but this one has {names}", _class_line(leaves[1], source))
    return leaves[0]


def _hooks(found: type[Strategy], source: str) -> dict[str, int]:
    lines = {}
    for name in HOOKS:
        hook, model = getattr(found, name), getattr(Strategy, name)
        if hook is model:
            continue
        lines[name] = hook.__code__.co_firstlineno if inspect.isfunction(hook) else _class_line(found, source)
        if inspect.iscoroutinefunction(hook):
            raise Unusable(f"{name} must be a plain function, not async", lines[name])
        expected = list(inspect.signature(model).parameters)
        try:
            inspect.signature(hook).bind(*expected)
        except TypeError:
            raise Unusable(f"{name} must take ({', '.join(expected)})", lines[name]) from None
    if "build" not in lines:
        raise Unusable(f"{found.__name__} needs a method build(self, ctx)", _class_line(found, source))
    return lines


def _class_line(found: type, source: str) -> int:
    numbered = enumerate(source.splitlines(), 1)
    return next((number for number, line in numbered if line.startswith(f"class {found.__name__}(")), 1)


def failure(error: BaseException, file: str) -> Failed:
    """What went wrong, at the deepest line of the strategy's own file."""
    if isinstance(error, Unusable):
        return Failed(str(error), error.line)
    if isinstance(error, SyntaxError) and error.filename == file:
        return Failed(f"{type(error).__name__}: {error.msg}", error.lineno or 1)
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
    detail = "it needs more memory than [sandbox] memory_mb allows" if isinstance(error, MemoryError) else str(error)
    if isinstance(error, ModuleNotFoundError) or (isinstance(error, PermissionError) and "-packages/" in detail):
        detail += "; a strategy can import the standard library and loomtui.strategy"
    message = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
    return Failed(storable(message[:1000]), lines[-1] if lines else None)
