"""What an operation is, and the one way in which it is called."""

import asyncio
import difflib
import inspect
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

import msgspec
from msgspec import Meta

from loomtui.authority.decision import Decision
from loomtui.domain.actions import Action
from loomtui.domain.cards import Card
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.guests import Scope
from loomtui.domain.plain import plain
from loomtui.domain.text import one_line
from loomtui.domain.times import parse_time
from loomtui.run.run import Run
from loomtui.settings.config import Config
from loomtui.settings.settings import Settings

A = TypeVar("A")
R = TypeVar("R")

When = Annotated[str, Meta(description="ISO 8601, or 'fri 9am'", max_length=200)]
Id = Annotated[str, Meta(max_length=200)]
_MOST_LINES = 40  # of a list that a model is shown


class Arguments(msgspec.Struct, omit_defaults=True):
    """Subclass this for an operation's arguments. Its fields' annotations are checked, and told to the caller."""


class Waiting(Refused):
    """The call became a card, and is carried out if the user approves it."""

    def __init__(self, card: Card) -> None:
        super().__init__(f"Not done yet: card [{card.id}] waits for the user's ruling.")
        self.card = card


def as_json(result: object, now: datetime) -> str:
    assert now.tzinfo
    return json.dumps(plain(result, now.tzinfo), ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class Operation(Generic[A, R]):
    name: str
    scope: Scope
    description: str
    schema: dict[str, Any]  # of its arguments
    parse: Callable[[dict[str, Any]], A]
    run: Callable[[Run, A], Awaitable[R]]  # past the gate
    words: Callable[[R, datetime], str] = as_json  # its result as a chat model is shown it
    # The kind of action and the target that the gate decides on. One that goes to the desk by itself has none.
    reach: Callable[[Settings, A], tuple[str, str]] | None = None
    rank: int = 50  # where a model has little room for tools, the lowest are offered
    for_guests: bool = True
    syncs: bool = False  # it reaches the user's outside sources
    former_name: str | None = None  # still understood, for strategies that were written with it
    described: Callable[[Config], str | None] | None = None  # in place of `description`; with none it is not offered

    @property
    def read_only(self) -> bool:
        return self.scope is Scope.READ

    @property
    def only_reads_memory(self) -> bool:
        """It reaches no file, page or server."""
        return self.reach is _from_memory

    def unknown(self, arguments: Iterable[str]) -> list[str]:
        """A line for each of these arguments that it does not take."""
        known = list(self.schema.get("properties", ()))
        return [
            f"{self.name} has no argument {one_line(name, 40)!r}.{did_you_mean(name, known)}"
            for name in arguments
            if name not in known
        ]

    async def call(self, run: Run, arguments: dict[str, Any]) -> R:
        """Checks the caller and the arguments, asks the gate, and runs it. Raises `Waiting` if it became a card."""
        caller = run.caller
        if self.scope not in caller.scopes:
            raise Refused(f"This token lacks the scope `{self.scope}`.")
        parsed = self.parse(arguments)
        if self.reach:
            kind, target = await asyncio.to_thread(self.reach, run.settings, parsed)
            asker = {"name": caller.name, "remote": caller.remote, "private": await run.memory.private()}
            action = Action(kind, target, {"tool": self.name, "arguments": arguments, "caller": asker})
            why = f"Asked for by {caller.name}: {self.name} {json.dumps(arguments, ensure_ascii=False)}"
            verdict = await run.desk.clear(action, why=why)
            if verdict.decision is Decision.REFUSE:
                raise Refused(verdict.reason)
            if verdict.card:
                raise Waiting(verdict.card)
        return await self.run(run, parsed)


def _from_memory(settings: Settings, args: object) -> tuple[str, str]:
    return "tool.read", "memory"


def did_you_mean(typed: str, known: Sequence[str]) -> str:
    """The nearest of `known`, or else all of them."""
    nearest = difflib.get_close_matches(typed[:100], known, n=1)
    return f" Did you mean {nearest[0]}?" if nearest else f" There are: {', '.join(known) or 'none'}."


def operation(name: str, scope: Scope, **options: Any) -> Callable[[Callable[[Run, A], Awaitable[R]]], Operation[A, R]]:
    """Declares one. The function's docstring is what the caller is told, and `options` are fields of `Operation`."""

    def declare(function: Callable[[Run, A], Awaitable[R]]) -> Operation[A, R]:
        shape = get_type_hints(function)["args"]
        if scope is Scope.READ:
            options.setdefault("reach", _from_memory)
        return Operation(
            name=name,
            scope=scope,
            description=" ".join((inspect.getdoc(function) or "").split()),
            schema=_schema_of(shape),
            parse=lambda arguments: _parsed(arguments, shape),
            run=function,
            **options,
        )

    return declare


def _parsed(arguments: dict[str, Any], shape: type[A]) -> A:
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"Wrong arguments: {error}.") from None


def _schema_of(shape: type[Arguments]) -> dict[str, Any]:
    """One flat object with no references or unions, which every provider understands."""
    known = msgspec.json.schema(shape)["$defs"]

    def flat(rule: dict[str, Any]) -> dict[str, Any]:
        rule = dict(rule)
        for option in rule.pop("anyOf", ()):
            rule |= option if option.get("type") != "null" else {}
        if "$ref" in rule:
            rule["enum"] = known[rule.pop("$ref").rpartition("/")[2]]["enum"]
        if "enum" in rule:
            rule["type"] = "string"
        if "items" in rule:
            rule["items"] = flat(rule["items"])
        return {key: value for key, value in rule.items() if value is not None}

    own = known[shape.__name__]
    fields = {name: flat(rule) for name, rule in own["properties"].items()}
    return {"type": "object", "properties": fields, "required": own["required"]}


def time_of(run: Run, typed: str | None, *, past: bool = False, default: time = time()) -> datetime | None:
    """A `When` argument, read in the user's zone."""
    return parse_time(typed, run.settings.clock.now(), past=past, default=default) if typed else None


def listed(lines: Iterable[str], empty: str) -> str:
    """A list for a model, which says so where it is cut."""
    every = list(lines)
    cut = len(every) - _MOST_LINES
    return "\n".join([*every[:_MOST_LINES], *([f"({cut} more not shown)"] if cut > 0 else [])]) or empty
