"""What a tool is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from loomtui.domain.cards import Proposal
from loomtui.domain.errors import BadInput
from loomtui.models import values

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Caller:
    name: str = ""
    remote: bool = False  # so it must be shown nothing local-only
    private: bool = False  # it has seen something local-only, so what it writes is local-only too


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    reference: str | None = None  # the record or claim that it made or drew on


class Act(msgspec.Struct):
    """A call that the gate decides on. The subclass's fields are its arguments and its docstring is its description."""

    READ_ONLY: ClassVar[bool] = False

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        """Its class of action and its target."""
        raise NotImplementedError

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        raise NotImplementedError


class Offer(msgspec.Struct):
    """A call that does nothing but put a card before the user."""

    async def proposal(self, runtime: "Runtime") -> Proposal:
        raise NotImplementedError


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    read_only: bool
    parse: Callable[[dict[str, Any]], Act | Offer] = field(repr=False)

    @classmethod
    def of(cls, name: str, call: type[Act] | type[Offer]) -> "Tool":
        def parse(arguments: dict[str, Any]) -> Act | Offer:
            given = {key: value for key, value in arguments.items() if value is not None}
            try:
                return msgspec.convert(given, call, strict=False)
            except msgspec.ValidationError as error:
                raise BadInput(f"Wrong arguments: {error}.") from None

        schema = msgspec.json.schema(call)["$defs"][call.__name__]
        # Defaults and limits cost tokens in every request, and are checked here anyway.
        kept = ("type", "items", "description")
        fields = {key: {k: v for k, v in rule.items() if k in kept} for key, rule in schema["properties"].items()}
        parameters = {"type": "object", "properties": fields, "required": schema["required"]}
        read_only = issubclass(call, Act) and call.READ_ONLY
        return cls(name, " ".join(schema["description"].split()), parameters, read_only, parse)

    @cached_property
    def schema(self) -> values.Tool:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}
