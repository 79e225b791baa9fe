"""Who carries out each class of action."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from loomtui.domain.actions import Action, Actor
from loomtui.domain.errors import LoomError

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

# By the first word of an action's kind; each is built from the runtime. All other kinds belong to connectors.
_ACTORS = {
    "agent": "loomtui.runtime.delegation.actor:AgentActor",
    "claim": "loomtui.runtime.actions.claims:ClaimActor",
    "rule": "loomtui.runtime.actions.rules:RuleActor",
    "setting": "loomtui.runtime.actions.settings:SettingActor",
    "tool": "loomtui.runtime.chat.tools.actor:ToolActor",
}


@runtime_checkable
class Reversible(Protocol):
    """An actor whose work can be taken back."""

    async def snapshot(self, action: Action) -> Any:
        """Taken before acting, and stored as JSON with the intent."""

    async def revert(self, action: Action, snapshot: Any) -> None: ...


class Actors:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._built: dict[str, Actor] = {}

    def of(self, action: Action) -> Actor:
        family = action.kind.partition(".")[0]
        if family in _ACTORS:
            if family not in self._built:
                module, _, name = _ACTORS[family].partition(":")
                self._built[family] = getattr(import_module(module), name)(self._runtime)
            return self._built[family]
        if action.connector:
            return self._runtime.connectors.actor(action.connector)
        if action.kind == "mail.draft":
            from loomtui.connectors.drafts import DraftFolder

            return DraftFolder(self._runtime.settings)
        raise LoomError(f"No connector is set up for {action.kind}. `loomtui connect` adds one.")

    async def close(self) -> None:
        for actor in self._built.values():
            if close := getattr(actor, "close", None):
                await close()
