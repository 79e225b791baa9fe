"""Knows every operation, and carries out the calls that waited on a card."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import msgspec

from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.text import count, one_line
from loomtui.operations.mcp_tools import McpTools
from loomtui.operations.operation import Operation
from loomtui.run.run import Caller, Runs
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets

AnyOperation = Operation[Any, Any]


def declared() -> list[AnyOperation]:
    """Those in the modules of this package."""
    package, found = import_module(__package__ or ""), {}
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, Operation):
                found[value.name] = value
    return list(found.values())


@dataclass(frozen=True, slots=True)
class _Asker:
    """The caller, as a stored action gives it."""

    name: str = ""
    remote: bool = False
    private: bool = False


class Operations:
    def __init__(self, settings: Settings, secrets: Secrets, runs: Runs, more: Iterable[AnyOperation]) -> None:
        """`more` are those that higher packages declare."""
        self._settings = settings
        self._runs = runs
        self._own = sorted([*declared(), *more], key=lambda one: (one.rank, one.name))
        self.mcp = McpTools(settings, secrets)

    def own(self) -> list[AnyOperation]:
        """Those that are on offer with the present settings, the most useful first."""
        offered = []
        for one in self._own:
            if description := one.described(self._settings.config) if one.described else one.description:
                offered.append(replace(one, description=description))
        return offered

    def names(self) -> set[str]:
        """All that operations go by, whether or not they are on offer."""
        return {name for one in self._own for name in (one.name, one.former_name) if name}

    def for_guests(self) -> list[AnyOperation]:
        return [one for one in self.own() if one.for_guests]

    async def find(self, name: str) -> AnyOperation:
        for one in (await self.mcp.listed())[0] if "__" in name else self.own():
            if name in (one.name, one.former_name):
                return one
        raise NotFound(f"There is no tool {one_line(name, 64)!r}.")

    async def act(self, action: Action, key: str) -> Receipt:
        try:
            name, arguments = action.payload["tool"], msgspec.convert(action.payload["arguments"], dict[str, Any])
            asker = msgspec.convert(action.payload.get("caller", {}), _Asker)
        except (KeyError, msgspec.ValidationError):
            raise Refused("This action is not a tool call.") from None
        called = await self.find(str(name))
        parsed = called.parse(arguments)
        # Anyone can propose an action, so the gate's word counts only for the call that it really was.
        if not called.reach or called.reach(self._settings, parsed) != (action.kind, action.target):
            raise Refused("This call does not do what its action says.")
        async with self._runs.start("tool", actor=asker.name, caller=Caller(asker.name, remote=asker.remote)) as run:
            run.memory.tainted = asker.private
            result = await called.run(run, parsed)
        text = called.words(result, self._settings.clock.now())
        detail = f"{name} answered with {count(len(text), 'character')}."
        return Receipt(Outcome.VERIFIED, detail, reference=getattr(result, "id", None), result=text)

    async def verify(self, action: Action, key: str) -> Receipt:
        return Receipt(Outcome.UNVERIFIED, "A tool's answer is the only proof of its call.")

    async def close(self) -> None:
        await self.mcp.close()
