"""The async facade that every front end calls. What the app can do, a script can do:

async with Loom.open() as loom:
    for claim in await loom.memory.claims.state():
        print(claim.text)
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

from loomtui.models.gateway import Gateway
from loomtui.settings.settings import Settings
from loomtui.store.keys import Prompt
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.connectors.hub import Connectors
    from loomtui.memory.memory import Memory
    from loomtui.models.models import Models
    from loomtui.runtime.cards.cards import Cards
    from loomtui.runtime.chat.chat import Chat
    from loomtui.runtime.delegation.delegations import Delegations
    from loomtui.runtime.doctor import Doctor
    from loomtui.runtime.guest import Guest
    from loomtui.runtime.runtime import Runtime
    from loomtui.sandbox.strategies import Strategies
    from loomtui.store.copies import Copies


class Loom:
    """Hands out services. Each is imported and built on first use, and closed in the opposite order."""

    def __init__(self, settings: Settings, store: Store, gateway: Gateway, closing: AsyncExitStack) -> None:
        self.settings = settings
        self.store = store
        self.secrets = Secrets(settings, store)
        self._gateway = gateway
        self._closing = closing

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings | None = None, *, prompt: Prompt | None = None, gateway: Gateway | None = None
    ) -> AsyncIterator[Self]:
        """`prompt` asks for the store's passphrase. A `gateway` that is passed in is shared, and stays open."""
        settings = settings or Settings()
        async with AsyncExitStack() as closing:
            store = await closing.enter_async_context(Store.open(settings, prompt))
            if gateway is None:
                gateway = Gateway()
                closing.push_async_callback(gateway.close)
            yield cls(settings, store, gateway, closing)

    @cached_property
    def models(self) -> "Models":
        from loomtui.models.models import Models

        return Models(self.settings, self.secrets, self._gateway)

    @cached_property
    def memory(self) -> "Memory":
        from loomtui.memory.memory import Memory

        return Memory(self.settings, self.store, self.models)

    @cached_property
    def runtime(self) -> "Runtime":
        from loomtui.runtime.runtime import Runtime

        runtime = Runtime(self.settings, self.store, self.secrets, self.models, self.memory)
        self._closing.push_async_callback(runtime.close)
        return runtime

    @property
    def strategies(self) -> "Strategies":
        return self.runtime.strategies

    @property
    def connectors(self) -> "Connectors":
        return self.runtime.connectors

    @property
    def cards(self) -> "Cards":
        return self.runtime.cards

    @cached_property
    def chat(self) -> "Chat":
        from loomtui.runtime.chat.chat import Chat

        chat = Chat(self.runtime)
        self._closing.push_async_callback(chat.close)
        return chat

    @cached_property
    def copies(self) -> "Copies":
        from loomtui.store.copies import Copies

        return Copies(self.settings, self.store)

    @cached_property
    def doctor(self) -> "Doctor":
        from loomtui.runtime.doctor import Doctor

        return Doctor(self.runtime)

    @cached_property
    def delegations(self) -> "Delegations":
        from loomtui.runtime.delegation.delegations import Delegations

        return Delegations(self.runtime)

    def guest(self, name: str) -> "Guest":
        """What another agent may do, in its own name."""
        from loomtui.runtime.guest import Guest

        return Guest(self.runtime, name)
