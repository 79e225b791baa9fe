"""Carries out an approved change to the user's standing rules."""

from typing import TYPE_CHECKING, Any

from loomtui.domain.actions import Action, Level, Outcome, Receipt
from loomtui.domain.errors import BadInput
from loomtui.runtime.authority import level_key, mute_key
from loomtui.store import rules

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_CHANNEL = "card"


def _rule(action: Action) -> tuple[rules.Key, str]:
    fields = {name: str(value) for name, value in action.payload.items()}
    if action.kind == "rule.mute":
        return mute_key(fields.get("field", ""), action.target), "on"
    if action.kind == "rule.confirm":
        return (rules.CONFIRM, "topic", action.target), "on"
    level = Level.AUTO.value if action.kind == "rule.trust" else fields.get("level", "")
    if level not in tuple(Level):
        raise BadInput(f"A level is one of {', '.join(Level)}.")
    return level_key(fields.get("kind", ""), action.target), level


def _connector(action: Action) -> str | None:
    return str(action.payload.get("name")) if action.kind == "rule.trust" else None


class RuleActor:
    def __init__(self, runtime: "Runtime") -> None:
        self._store = runtime.store
        self._connectors = runtime.connectors

    async def act(self, action: Action, key: str) -> Receipt:
        rule = _rule(action)
        if name := _connector(action):
            await self._connectors.set_trust(name, Level.AUTO, _CHANNEL)
        await self._store.write(rules.put, *rule, _CHANNEL)
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        rule, value = _rule(action)
        if await self._store.read(rules.get, rule) == value:
            return Receipt(Outcome.VERIFIED, "The rule is in force.", "Undo this card to revert it.")
        return Receipt(Outcome.FAILED, "The rule is not in force.")

    async def snapshot(self, action: Action) -> dict[str, str | None]:
        name = _connector(action)
        return {
            "value": await self._store.read(rules.get, _rule(action)[0]),
            "trust": name and self._connectors.trust(name),
        }

    async def revert(self, action: Action, snapshot: Any) -> None:
        await self._store.write(rules.put, _rule(action)[0], snapshot["value"], _CHANNEL)
        if name := _connector(action):
            await self._connectors.set_trust(name, Level(snapshot["trust"]), _CHANNEL)
