"""What a run works with. Each service is imported and built on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from loomtui.memory.memory import Memory
from loomtui.models.models import Models
from loomtui.runtime.runs import Runs
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.connectors.hub import Connectors
    from loomtui.runtime.actions.actions import Actions
    from loomtui.runtime.activity import Activity
    from loomtui.runtime.authority import Authority
    from loomtui.runtime.cards.cards import Cards
    from loomtui.runtime.context.builder import ContextBuilder
    from loomtui.runtime.gate import Gate
    from loomtui.runtime.goals.frontier import Frontier
    from loomtui.runtime.loop.loop import Loop
    from loomtui.runtime.reports.briefs import Briefs
    from loomtui.runtime.reports.resume import Resumer
    from loomtui.sandbox.strategies import Strategies


class Runtime:
    def __init__(self, settings: Settings, store: Store, secrets: Secrets, models: Models, memory: Memory) -> None:
        self.settings = settings
        self.store = store
        self.secrets = secrets
        self.models = models
        self.memory = memory
        self.runs = Runs(store)

    @cached_property
    def strategies(self) -> "Strategies":
        from loomtui.sandbox.strategies import Strategies

        return Strategies(self.settings)

    @cached_property
    def connectors(self) -> "Connectors":
        from loomtui.connectors.hub import Connectors

        return Connectors(self.settings, self.store, self.secrets, self.memory)

    @cached_property
    def context(self) -> "ContextBuilder":
        from loomtui.runtime.context.builder import ContextBuilder

        return ContextBuilder(self)

    @cached_property
    def gate(self) -> "Gate":
        from loomtui.runtime.gate import Gate

        return Gate(self)

    @cached_property
    def authority(self) -> "Authority":
        from loomtui.runtime.authority import Authority

        return Authority(self)

    @cached_property
    def actions(self) -> "Actions":
        from loomtui.runtime.actions.actions import Actions

        return Actions(self)

    @cached_property
    def cards(self) -> "Cards":
        from loomtui.runtime.cards.cards import Cards

        return Cards(self)

    @cached_property
    def frontier(self) -> "Frontier":
        from loomtui.runtime.goals.frontier import Frontier

        return Frontier(self)

    @cached_property
    def resume(self) -> "Resumer":
        from loomtui.runtime.reports.resume import Resumer

        return Resumer(self)

    @cached_property
    def briefs(self) -> "Briefs":
        from loomtui.runtime.reports.briefs import Briefs

        return Briefs(self)

    @cached_property
    def loop(self) -> "Loop":
        from loomtui.runtime.loop.loop import Loop

        return Loop(self)

    @cached_property
    def activity(self) -> "Activity":
        from loomtui.runtime.activity import Activity

        return Activity(self)

    async def close(self) -> None:
        """Actions first, since one that is under way still needs its connector."""
        for name in ("actions", "connectors", "strategies"):
            if name in vars(self):
                await getattr(self, name).close()
