"""Turns a strategy's source into its class, and its exceptions into a line and a message."""

import inspect
import linecache
import sys
import traceback
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import PurePath
from types import ModuleType

from loomtui.domain.text import storable
from loomtui.sandbox.worker.methods import Methods, Unusable
from loomtui.sandbox.worker.wire import Description, Failed, Load
from loomtui.strategy.base import Strategy
from loomtui.strategy.options import Option

_MODULE = "strategy"


class _SharedModules(MetaPathFinder, Loader):
    """Imports the files beside a strategy from the sources that the host sent, since a worker cannot read them."""

    def __init__(self, request: Load) -> None:
        self._request = request

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._request.modules else None

    def exec_module(self, module: ModuleType) -> None:
        file = PurePath(self._request.file).with_stem(module.__name__)
        _execute(module, str(file), self._request.modules[module.__name__])


def load(request: Load) -> tuple[type[Strategy], Description]:
    file, source = request.file, request.source
    sys.meta_path.insert(0, _SharedModules(request))
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    _execute(module, file, source)
    found = _the_class(module, source)
    options = {name: value for name, value in inspect.getmembers(found) if isinstance(value, Option)}
    declared = [name for base in reversed(found.__mro__) for name in vars(base) if name in options]
    summary = inspect.cleandoc(found.__doc__ or module.__doc__ or "").partition("\n")[0]
    line = _class_line(found, source)
    methods = Methods(found, file, "\n".join([source, *request.modules.values()]), line)
    hooks, tools, commands = methods.hooks(), methods.marked("tool"), methods.marked("command")
    mistakes = methods.misspelt_hooks()
    if not (hooks or tools or commands):
        for place, mistake in mistakes.items():
            raise Unusable(mistake, place)
        raise Unusable(f"{found.__name__} needs a method build(self, ctx), another hook, a tool or a command", line)
    in_order = {name: options[name] for name in declared}
    return found, Description(summary[:200], hooks, in_order, tools, commands, mistakes)


def _execute(module: ModuleType, file: str, source: str) -> None:
    module.__file__ = file
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))


def _the_class(module: ModuleType, source: str) -> type[Strategy]:
    classes = [
        value
        for value in dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
        if issubclass(value, Strategy) and value.__module__ == _MODULE
    ]
    leaves = [one for one in classes if not any(other is not one and issubclass(other, one) for other in classes)]
    if not leaves:
        raise Unusable("there is no class that extends Strategy", 1)
    if len(leaves) > 1:
        names = " and ".join(leaf.__name__ for leaf in leaves)
        raise Unusable(f"a file holds one strategy, but this one has {names}", _class_line(leaves[1], source))
    return leaves[0]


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
        detail += "; a strategy can import the standard library, loomtui.strategy and the files beside it"
    places = [(PurePath(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    for path, line in [place for place in places if place[0].parent == PurePath(file).parent][-1:]:
        if str(path) != file:
            detail += f" (in {path.name}, line {line})"
    message = f"{type(error).__name__}: {detail}" if detail else type(error).__name__
    return Failed(storable(message[:1000]), lines[-1] if lines else None)
