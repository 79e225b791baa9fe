"""Carries out an approved change to a setting, a consent or a strategy."""

import asyncio
from typing import TYPE_CHECKING, Any

from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import Refused
from loomtui.settings.paths import write_private

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

# A card can add to these lists and to no other setting.
_LISTS = ("tools.hosts", "memory.kinds")


class SettingActor:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    async def act(self, action: Action, key: str) -> Receipt:
        runtime = self._runtime
        if action.kind == "setting.add":
            runtime.settings.update({action.target: list(dict.fromkeys([*self._list(action), _value(action)]))})
        elif action.kind == "setting.consent":
            if (model := runtime.models.background()) is None or model.name != action.target:
                raise Refused(f"{action.target} is no longer the background model.")
            await runtime.memory.curation.consent(True)
        else:
            await runtime.strategies.save(action.target, _value(action))
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        if action.kind == "setting.add":
            took = _value(action) in self._list(action)
        elif action.kind == "setting.consent":
            took = await self._runtime.memory.spending.model() is not None
        else:
            live = (await self._runtime.strategies.get(action.target)).usable()
            took = live.source == _value(action)
        if took:
            return Receipt(Outcome.VERIFIED, "The change is in force.", "Undo this card to revert it.")
        return Receipt(Outcome.FAILED, "The change did not take effect.")

    async def snapshot(self, action: Action) -> dict[str, Any]:
        if action.kind == "setting.strategy":
            return {"source": await asyncio.to_thread(self._own_copy, action)}
        return {"had": action.kind == "setting.add" and _value(action) in self._list(action)}

    async def revert(self, action: Action, snapshot: Any) -> None:
        if action.kind == "setting.consent":
            await self._runtime.memory.curation.consent(None)
        elif action.kind == "setting.strategy":
            await asyncio.to_thread(self._restore, action, snapshot["source"])
        elif not snapshot["had"]:
            self._runtime.settings.update({action.target: [one for one in self._list(action) if one != _value(action)]})

    def _list(self, action: Action) -> tuple[str, ...]:
        if action.target not in _LISTS:
            raise Refused(f"A card can add only to {' and '.join(_LISTS)}.")
        self._runtime.settings.reload()
        section, name = action.target.split(".")
        return tuple(getattr(getattr(self._runtime.settings.config, section), name))

    def _own_copy(self, action: Action) -> str | None:
        path = self._runtime.strategies.files.own(action.target)
        return path.read_text("utf-8") if path.exists() else None

    def _restore(self, action: Action, source: str | None) -> None:
        if self._own_copy(action) != _value(action):
            raise Refused(f"You have edited {action.target} since, and reverting would lose that. Edit it by hand.")
        path = self._runtime.strategies.files.own(action.target)
        if source is None:
            path.unlink()
        else:
            write_private(path, source)


def _value(action: Action) -> str:
    return str(action.payload.get("body" if action.kind == "setting.strategy" else "value", ""))
