"""Changes to a setting, a consent or a strategy."""

import asyncio
from typing import Any

from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.errors import Refused
from loomtui.settings.paths import write_private

# A card can add to these lists and to no other setting.
_LISTS = ("tools.hosts", "memory.kinds")


def _receipt(in_force: bool) -> Receipt:
    if in_force:
        return Receipt(Outcome.VERIFIED, "The change is in force.", "Undo this card to revert it.")
    return Receipt(Outcome.FAILED, "The change did not take effect.")


class AddToList(ActionKind):
    name = "setting.add"
    effect = Effect.CORE
    will = "add {value} to {target} in config.toml"

    value: str

    async def act(self, means: Means, key: str) -> Receipt:
        means.settings.update({self.action.target: list(dict.fromkeys([*self._list(means), self.value]))})
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        return _receipt(self.value in self._list(means))

    async def snapshot(self, means: Means) -> dict[str, bool]:
        return {"had": self.value in self._list(means)}

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        if snapshot and not snapshot["had"]:
            means.settings.update({self.action.target: [one for one in self._list(means) if one != self.value]})

    def _list(self, means: Means) -> tuple[str, ...]:
        if self.action.target not in _LISTS:
            raise Refused(f"A card can add only to {' and '.join(_LISTS)}.")
        means.settings.reload()
        section, name = self.action.target.split(".")
        return tuple(getattr(getattr(means.settings.config, section), name))


class Consent(ActionKind):
    name = "setting.consent"
    effect = Effect.CORE
    will = "let {target} read what you bring in, in the background"

    async def act(self, means: Means, key: str) -> Receipt:
        if (model := means.models.background()) is None or model.name != self.action.target:
            raise Refused(f"{self.action.target} is no longer the background model.")
        await means.memory.curation.consent(True)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        return _receipt(await means.memory.spending.model() is not None)

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        await means.memory.curation.consent(None)


class SaveStrategy(ActionKind):
    name = "setting.strategy"
    effect = Effect.CORE
    will = "save this as the strategy {target}"

    body: str

    async def act(self, means: Means, key: str) -> Receipt:
        await means.strategies().save(self.action.target, self.body)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        return _receipt((await means.strategies().get(self.action.target)).usable().source == self.body)

    async def snapshot(self, means: Means) -> dict[str, str | None]:
        return {"source": await asyncio.to_thread(self._own_copy, means)}

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        if snapshot:
            await asyncio.to_thread(self._restore, means, snapshot["source"])

    def _own_copy(self, means: Means) -> str | None:
        path = means.strategies().files.own(self.action.target)
        return path.read_text("utf-8") if path.exists() else None

    def _restore(self, means: Means, source: str | None) -> None:
        name = self.action.target
        if self._own_copy(means) != self.body:
            raise Refused(f"You have edited {name} since, and reverting would lose that. Edit it by hand.")
        path = means.strategies().files.own(name)
        if source is None:
            path.unlink()
        else:
            write_private(path, source)
