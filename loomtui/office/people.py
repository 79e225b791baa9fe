"""The people service: who the user deals with, and the pages that prepare them for a person or a meeting."""

from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.claims import Claim, Kind, Statement
from loomtui.domain.entities import Entity
from loomtui.domain.errors import BadInput
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Voice
from loomtui.memory.memory import Memory
from loomtui.memory.reading.owed import debts
from loomtui.office import pages
from loomtui.office.pages import MeetingPage, PersonPage
from loomtui.settings.settings import Settings
from loomtui.store import appearances, entities
from loomtui.store.db import Db
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class Acquaintance:
    entity: Entity
    last_contact: datetime | None
    i_owe: int
    owes_me: int


class Circle:
    """Aliases and merging are in `loom.memory.people`."""

    def __init__(self, settings: Settings, store: Store, memory: Memory) -> None:
        self._settings = settings
        self._store = store
        self._memory = memory

    async def every(self) -> list[Acquaintance]:
        """People by their latest contact, and then projects."""
        await self._memory.people.catch_up()
        found = await self._store.read(_everyone)
        return [one for one in found if not any(map(self._settings.config.me.owns, one.entity.addresses))]

    async def page(self, name: str) -> PersonPage:
        """By id, name or address."""
        await self._memory.people.catch_up()
        return await self._store.read(pages.person, name)

    async def meeting(self, id: str) -> MeetingPage:
        await self._memory.people.catch_up()
        return await self._store.read(pages.meeting, id, self._settings.config.me.owns)

    async def note_to_raise(self, id: str, text: str) -> Claim:
        """Keeps it on the page of this person or meeting until it is marked as done."""
        if not text.strip():
            raise BadInput("Say what you want to raise.")
        people: tuple[str, ...] = ()
        if IdKind.RECORD.owns(id):
            text = f"{(await self.meeting(id)).event.title}: {text}"
        else:
            people = (await self._store.read(entities.own_name, (await self.page(id)).entity),)
        return await self._memory.claims.remember(Statement(text=text, voice=Voice.USER, kind=Kind.NOTE, people=people))


def _everyone(db: Db) -> list[Acquaintance]:
    last = appearances.last_contacts(db)
    directions: dict[str, list[bool]] = {}
    for debt in debts(db):
        directions.setdefault(debt.address or debt.person, []).append(debt.by_me)
    found = []
    for entity in entities.every(db):
        by_me = [mine for name in (entity.name, *entity.aliases) for mine in directions.get(name, ())]
        found.append(Acquaintance(entity, last.get(entity.id), by_me.count(True), by_me.count(False)))
    return sorted(found, key=lambda one: -one.last_contact.timestamp() if one.last_contact else 0)
