"""The demo's mail connector. What it sends goes to a folder, and never leaves the machine."""

from collections.abc import AsyncIterator

from loomtui.connectors.drafts import DraftFolder
from loomtui.connectors.protocol import Batch, Connector, Cursor, Options
from loomtui.domain.actions import Action, Outcome, Receipt


class DemoPost(Connector[Options]):
    about = "Stands for a mail account in the demo"

    @property
    def actions(self) -> frozenset[str]:
        return frozenset({"mail.send"})

    async def test(self) -> str:
        return "It is only pretend."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        yield Batch([], cursor)

    async def act(self, action: Action, key: str) -> Receipt:
        await DraftFolder(self.settings).act(action, key)
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        found = await DraftFolder(self.settings).verify(action, key)
        if found.outcome is not Outcome.VERIFIED:
            return found
        return Receipt(Outcome.VERIFIED, "Sent. In the demo that means saved in a folder.", reference=found.reference)
