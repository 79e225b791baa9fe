"""The wire between host and worker: JSON messages, each after its length. Nothing a worker sends is unpickled."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import Meta

from loomtui.strategy.options import Option
from loomtui.strategy.slots import Slot
from loomtui.strategy.values import Scene

HEADER = struct.Struct("!I")
MAX_MESSAGE = 4 * 1024 * 1024  # from a worker
MAX_LOG_LINE = 2000
MAX_DEPTH = 64


class WireError(Exception):
    """A worker sent what no honest worker would."""


@dataclass(frozen=True, slots=True)
class Confinement:
    """What a worker found that it cannot do, by trying before it loaded any strategy."""

    means: tuple[str, ...] = ()  # such as "Landlock"
    denied: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "full" if not self.allowed else "partial" if self.means else "none"

    def __str__(self) -> str:
        means = f" ({', '.join(self.means)})" if self.means else ""
        gaps = f"; not shut off: {', '.join(self.allowed)}" if self.allowed else ""
        return f"{self.name}{means}{gaps}"


@dataclass(frozen=True, slots=True)
class Method:
    """A tool or a slash command that a strategy defines."""

    help: Annotated[str, Meta(max_length=2000)]
    line: int
    schema: dict[str, Any] = field(default_factory=dict)  # of its arguments


@dataclass(frozen=True, slots=True)
class Description:
    """What the host may know of a strategy without running it."""

    summary: str = ""
    hooks: dict[str, int] = field(default_factory=dict)  # those it defines, with their first lines
    options: dict[str, Option] = field(default_factory=dict)
    tools: dict[str, Method] = field(default_factory=dict)
    commands: dict[str, Method] = field(default_factory=dict)
    mistakes: dict[int, str] = field(default_factory=dict)  # by line: what loads, but cannot be what was meant


class _Message(msgspec.Struct, tag=True, frozen=True):
    pass


class Load(_Message, frozen=True):
    file: str
    source: str
    modules: dict[str, str] = {}  # the sources of the files beside it that it imports, by name


class Invoke(_Message, frozen=True):
    hook: str  # or the name of a tool or command, whose one argument is a dict of its own
    arguments: list[Any]
    scene: Scene | None = None  # begins a run


class Answer(_Message, frozen=True):
    value: Any = None
    error: str | None = None


class Ready(_Message, frozen=True):
    confinement: Confinement


class Loaded(_Message, frozen=True):
    description: Description


class Ask(_Message, frozen=True):
    name: str
    arguments: dict[str, Any]


class Log(_Message, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_LOG_LINE)]


class Done(_Message, frozen=True):
    value: Any
    slots: Annotated[list[Slot], Meta(max_length=200)]
    tools: Annotated[tuple[Annotated[str, Meta(max_length=200)], ...], Meta(max_length=200)]
    state: dict[str, Any]


class Failed(_Message, frozen=True):
    message: str
    line: Annotated[int, Meta(ge=1, le=10_000_000)] | None = None


ToWorker = Load | Invoke | Answer
ToHost = Ready | Loaded | Ask | Log | Done | Failed

_TO_HOST: msgspec.json.Decoder[ToHost] = msgspec.json.Decoder(ToHost)


def frame(message: ToWorker | ToHost) -> bytes:
    body = msgspec.json.encode(message)
    return HEADER.pack(len(body)) + body


def from_worker(body: bytes) -> ToHost:
    try:
        message = _TO_HOST.decode(body)
        # What decodes here must also encode later, deeper in the stack.
        _check_depth(msgspec.to_builtins(message))
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise WireError(str(error)) from None
    return message


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list | tuple)
        ]
    if level:
        raise WireError(f"values are nested more than {MAX_DEPTH} deep")


@cache
def signature(hook: Callable[..., Any]) -> tuple[list[Any], Any]:
    """The types of a hook's arguments after `ctx`, and of its result."""
    hints = get_type_hints(hook)
    return [hint for name, hint in hints.items() if name not in ("ctx", "return")], hints["return"]
