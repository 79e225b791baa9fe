"""People and projects: their aliases, merging two that are one, and the page of each."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from loomtui.domain.claims import Claim
from loomtui.domain.entities import Entity, is_short_for, words_of
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import folded, holds_words
from loomtui.memory import acquaintances
from loomtui.memory.ledger import Ledger
from loomtui.settings.settings import Settings
from loomtui.store import appearances, entities, records
from loomtui.store.db import Db
from loomtui.store.errors import StoreError
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class EntityView:
    entity: Entity
    timeline: list[Claim]  # of every status, earliest first


class People:
    """Wherever a name is asked for, an id or an alias will do."""

    def __init__(self, store: Store, ledger: Ledger, settings: Settings) -> None:
        self._settings = settings
        self._store = store
        self._ledger = ledger

    async def catch_up(self) -> None:
        """Finds the people in the mail and events that have arrived since it last looked."""
        await self._ledger.catch_up()
        with suppress(StoreError):  # A store that is full or read-only still shows those who are known.
            while await self._store.read(appearances.unread, 1):
                await self._store.write(acquaintances.read_some, self._settings.config.me.owns)

    async def every(self) -> list[Entity]:
        await self.catch_up()
        return await self._store.read(entities.every)

    async def view(self, name: str) -> EntityView:
        await self.catch_up()
        entity = await self._store.read(entities.get, name)
        return EntityView(entity, await self._store.read(entities.claims_on, entity.id))

    async def of_claim(self, claim: str) -> list[Entity]:
        return await self._store.read(entities.of_claims, [claim])

    async def add_alias(self, name: str, alias: str) -> Entity:
        await self.catch_up()
        return await self._store.write(_add_alias, name, alias.strip())

    async def merge(self, name: str, into: str) -> Entity:
        """The first one's claims move to the second, and its names become aliases."""
        await self.catch_up()
        return await self._store.write(_merge, name, into)

    async def assign(self, claim: str, *, people: list[str], projects: list[str]) -> None:
        """Say whom a claim bears on, in place of whoever it was given to."""
        await self._ledger.get(claim)
        await self._store.write(entities.assign, claim, people, projects)


def _add_alias(db: Db, name: str, alias: str) -> Entity:
    entity = entities.get(db, name)
    if not folded(alias):
        raise BadInput("An alias cannot be empty.")
    if (other := entities.named(db, alias, entity.kind)) and other.id != entity.id:
        raise BadInput(f"{alias} is already {other.id}, {other.name}. If they are the same, merge them.")
    entities.add_alias(db, entity.id, entity.kind, alias)
    return entities.get(db, entity.id)


def _merge(db: Db, name: str, into: str) -> Entity:
    gone, kept = entities.get(db, name), entities.get(db, into)
    if gone.kind != kept.kind:
        raise BadInput(f"{gone.name} is a {gone.kind} and {kept.name} is a {kept.kind}, so they cannot be merged.")
    if gone.id != kept.id:
        entities.merge(db, gone.id, kept.id)
    return entities.get(db, kept.id)


def fullest_name(name: str, present: Collection[str]) -> str:
    """The one person among those `present` whom `name` can mean. With two Dans, "Dan" stays as it is."""
    fuller = [other for other in present if is_short_for(name, other)]
    fullest = max(sorted(fuller), key=lambda other: len(words_of(other)), default=name)
    return fullest if all(is_short_for(other, fullest) for other in fuller) else name


def merge_short_names(db: Db, present: Collection[str], record: Record) -> None:
    """Merge "Dan" into "Dan Whitlock", who is in this record's thread, if nothing suggests another Dan.

    That is so if this thread is all that is known of "Dan", if he owes or is owed something at the sender's address, or
    if only the user has spoken of "Dan" and here greets the only Dan whom they know.
    """
    for full in present:
        kept = entities.named(db, full, "person")
        for word in words_of(full) if kept else ():
            short = entities.named(db, word, "person")
            if not (kept and short) or short.id == kept.id or fullest_name(short.name, present) != full:
                continue
            known = entities.claims_on(db, short.id)
            quoted = [quote.record for claim in known for quote in claim.sources]
            threads = {one.thread for one in records.many(db, quoted).values()}
            addresses = {claim.owed.address for claim in known if claim.owed and claim.owed.person == short.name} - {""}
            is_sender = record.mail and addresses == {record.mail.sender} and is_short_for(full, record.author or "")
            is_greeted = all(claim.voice is Voice.USER for claim in known) and _greets(db, record, short, kept)
            if is_sender or is_greeted or (record.thread and threads == {record.thread}):
                entities.merge(db, short.id, kept.id)


def _greets(db: Db, record: Record, short: Entity, full: Entity) -> bool:
    if not (record.mail and full.name in dict(record.mail.names).values()):
        return False
    if not holds_words(folded(record.text.partition("\n")[0]), folded(short.name)):
        return False
    return {one.id for one in entities.every(db) if is_short_for(short.name, one.name)} <= {short.id, full.id}
