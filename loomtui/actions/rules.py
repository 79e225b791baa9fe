"""Changes to the user's standing rules."""

from typing import Any

from loomtui.actions.kind import ActionKind, Means
from loomtui.authority.rules import mute_key
from loomtui.domain.actions import Effect, Level, Outcome, Receipt
from loomtui.store import rules
from loomtui.store.db import Db

_CHANNEL = "card"


class _RuleChange(ActionKind):
    effect = Effect.CORE

    def rule(self, means: Means) -> tuple[rules.Key, str]:
        """The rule, and the value that it gets."""
        raise NotImplementedError

    async def act(self, means: Means, key: str) -> Receipt:
        await means.store.write(rules.put, *self.rule(means), _CHANNEL)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        rule, value = self.rule(means)
        if await means.store.read(rules.get, rule) == value:
            return Receipt(Outcome.VERIFIED, "The rule is in force.", "Undo this card to revert it.")
        return Receipt(Outcome.FAILED, "The rule is not in force.")

    async def snapshot(self, means: Means) -> dict[str, str | None]:
        return {"value": await means.store.read(rules.get, self.rule(means)[0])}

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        if snapshot:
            await means.store.write(rules.put, self.rule(means)[0], snapshot["value"], _CHANNEL)


class _Restraint(_RuleChange):
    def needs_instruction(self, db: Db) -> bool:
        return False  # It only ever makes loomtui do less.


class Mute(_Restraint):
    name = "rule.mute"
    will = "mute cards whose {field} is {target}"

    field: str = ""

    def rule(self, means: Means) -> tuple[rules.Key, str]:
        return mute_key(self.field, self.action.target), "on"


class ConfirmTopic(_Restraint):
    name = "rule.confirm"
    will = "ask you to check each value on {target} that is not your own word"

    def rule(self, means: Means) -> tuple[rules.Key, str]:
        return (rules.CONFIRM, "topic", self.action.target), "on"


class SetLevel(_RuleChange):
    name = "rule.level"
    will = "set {kind} for {target} to {level}"

    kind: str
    level: Level

    def rule(self, means: Means) -> tuple[rules.Key, str]:
        return means.authority.level_key(self.kind, self.action.target), self.level.value


class Trust(_RuleChange, rename={"connector": "name"}):
    name = "rule.trust"
    will = "trust {name} up to auto, and set {kind} for {target} to auto"

    kind: str
    connector: str

    def rule(self, means: Means) -> tuple[rules.Key, str]:
        return means.authority.level_key(self.kind, self.action.target), Level.AUTO.value

    async def act(self, means: Means, key: str) -> Receipt:
        self.rule(means)  # A rule that is refused must leave the trust as it was.
        await means.connectors.set_trust(self.connector, Level.AUTO, _CHANNEL)
        return await super().act(means, key)

    async def snapshot(self, means: Means) -> dict[str, str | None]:
        return await super().snapshot(means) | {"trust": means.connectors.trust(self.connector)}

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        await super().revert(means, snapshot, receipt)
        if snapshot:
            await means.connectors.set_trust(self.connector, Level(snapshot["trust"]), _CHANNEL)
