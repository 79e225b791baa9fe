"""Tells the user's phone of grave cards, through Apprise. A notice holds the card's title and nothing else."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from datetime import timedelta

from loomtui.domain.cards import Card
from loomtui.domain.errors import BadInput, LoomError
from loomtui.run.run import Caller, Runs
from loomtui.settings import locks
from loomtui.settings.settings import Settings
from loomtui.store import audit, cards
from loomtui.store.db import Db
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

_PHONE = Caller("notices", remote=True)  # so that nothing local-only is sent
_MOST = 5  # at a time
_BREATH_SECONDS = 2
_RECHECK_SECONDS = 300  # A card also turns grave as its date nears, which no commit announces.
_STALE = timedelta(days=2)


class Notices:
    def __init__(self, settings: Settings, store: Store, secrets: Secrets, runs: Runs) -> None:
        self._settings = settings
        self._store = store
        self._secrets = secrets
        self._runs = runs

    async def serve(self, complain: Callable[[str], object]) -> None:
        """Until cancelled. What cannot be delivered is tried again later."""
        while True:
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RECHECK_SECONDS), aclosing(self._store.changes()) as changes:
                        async for _ in changes:
                            await self.send()
                            await asyncio.sleep(_BREATH_SECONDS)
            except LoomError as error:
                complain(str(error))
                await asyncio.sleep(_RECHECK_SECONDS)

    async def send(self) -> list[Card]:
        """Tells of each grave card once. Returns the cards that it told of."""
        if not self._settings.config.serve.notify:
            return []
        with locks.attempt(locks.lock_file(self._settings.paths, "notices")) as mine:
            waiting = await self._runs.preview(_PHONE).memory.cards() if mine else []
            untold = (await self._store.read(_untold, waiting))[:_MOST]
            for card in untold:
                addresses = [(await self._secrets.fill(one))[0] for one in self._settings.config.serve.notify]
                await asyncio.to_thread(_deliver, addresses, card.title)
                await self._store.write(_note_told, card)
        return untold


def _untold(db: Db, waiting: list[Card]) -> list[Card]:
    """Turning notices on must not bring up all that has been waiting for weeks."""
    recent = [card for card in waiting if db.now - max(card.created, card.due or card.created) < _STALE]
    return [card for card in recent if card.priority == 0 and not cards.cause_known(db, f"notice {card.id}")]


def _note_told(db: Db, card: Card) -> None:
    cards.add_cause(db, f"notice {card.id}")
    audit.append(db, db.now, "notice.sent", "loomtui", card.id)


def _deliver(addresses: list[str], title: str) -> None:
    """Blocks. An address holds a token, so no message quotes one."""
    import apprise

    services = apprise.Apprise()
    for number, address in enumerate(addresses, 1):
        if not services.add(address):
            raise BadInput(f"Address {number} under [serve] notify is not one that Apprise knows.")
    if not services.notify(title="loomtui", body=title, body_format=apprise.NotifyFormat.TEXT):
        raise LoomError("A notice could not be delivered. Check the addresses under [serve] notify.")
