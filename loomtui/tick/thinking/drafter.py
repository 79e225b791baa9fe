"""Drafts a card's reply when the user wants one, rather than ahead of time in a tick."""

from loomtui.cards import drafts
from loomtui.cards.cards import Cards
from loomtui.domain.cards import Card
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.text import one_line
from loomtui.memory.spending import Spending
from loomtui.models.models import Models
from loomtui.run.run import Runs
from loomtui.store import privacy
from loomtui.store.store import Store
from loomtui.tick.thinking.thinker import Thinker

_LONGEST_INSTRUCTION = 1000


class Drafter:
    def __init__(self, store: Store, models: Models, spending: Spending, cards: Cards, runs: Runs) -> None:
        self._store = store
        self._models = models
        self._spending = spending
        self._cards = cards
        self._runs = runs

    async def write(self, id: str, how: str | None = None) -> Card:
        """A new draft, from a line such as "decline, kindly". Earlier drafts stay among the card's versions.

        Like a chat turn, this is the user's own request: it needs no consent, and the daily cap does not refuse it.
        """
        card = await self._cards.get(id)
        if not (card.open and drafts.is_mail(card)):
            raise Refused(f"{card.id} is not a waiting mail, so there is nothing to draft.")
        if len(how or "") > _LONGEST_INSTRUCTION:
            raise BadInput(f"An instruction holds at most {_LONGEST_INSTRUCTION:,} characters.")
        models = [model for model in (self._models.direct(), self._models.background()) if model]
        if not models:
            raise Refused("Drafting needs a model, and none is set. You can still edit the draft yourself.")
        local_only = bool(await self._store.read(privacy.local_only, [card.id]))
        model = next((model for model in models if not (local_only and model.remote)), None)
        if model is None:
            raise Refused(f"{card.id} rests on a local-only source, and {models[0].name} is remote.")
        async with self._runs.start("draft") as run:
            thinker = Thinker(self._store, self._spending, self._cards, run, model)
            await thinker.draft_as_asked(card, one_line(how or "", _LONGEST_INSTRUCTION))
        return await self._cards.get(id)

    async def is_due(self, card: Card) -> bool:
        """Whether `on_opening` would draft: the card has stock words, or a model's draft whose facts have changed."""
        model = await self._spending.model()
        if model is None or not await self._store.read(drafts.is_due, card):
            return False
        local_only = await self._store.read(privacy.local_only, [card.id])
        return not (model.remote and local_only)

    async def on_opening(self, id: str) -> Card:
        """Drafts if that is due. This is background work, so it needs consent and stops at the cap."""
        card, model = await self._cards.get(id), await self._spending.model()
        if model and await self.is_due(card):
            async with self._runs.start("draft") as run:
                await Thinker(self._store, self._spending, self._cards, run, model).draft(card)
        return await self._cards.get(id)
