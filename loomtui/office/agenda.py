"""The calendar service: what is on, which times are free, and cards that change it."""

from collections.abc import Callable, Sequence
from datetime import datetime

from loomtui.cards.cards import Cards
from loomtui.domain.agenda import Appointment, Calendar, Gap, check_span
from loomtui.domain.cards import Card, Proposal
from loomtui.memory import agenda
from loomtui.office import event_cards
from loomtui.office.event_cards import EventCards
from loomtui.settings.settings import Settings
from loomtui.store.store import Store

_DAYS_OFFERED = 5


class Agenda:
    """`add`, `move` and `cancel` each give a card. The calendar changes once that is approved."""

    def __init__(self, settings: Settings, store: Store, cards: Cards) -> None:
        self._settings = settings
        self._store = store
        self._cards = cards

    async def events(self, start: datetime, end: datetime) -> list[Appointment]:
        """All that touches this span, in order of time, less what is declined or cancelled."""
        check_span(start, end)
        return await self._store.read(agenda.between, start, end)

    async def get(self, id: str) -> Appointment:
        """The event as it now stands, by the id of any version of it."""
        return await self._store.read(agenda.get, id)

    async def moved_since(self, time: datetime) -> list[Appointment]:
        """The events that were moved after `time`, each with its `moved_from`."""
        return await self._store.read(agenda.moved_since, time)

    async def free(self, start: datetime, end: datetime, minutes: int = 1, *, working_hours: bool = False) -> list[Gap]:
        """The gaps in the agenda that last at least `minutes`."""
        check_span(start, end)
        hours = self._settings.config.me.hours if working_hours else None
        return await self._store.read(agenda.free, start, end, minutes, hours)

    async def to_offer(self) -> list[Gap]:
        """A few free times to offer someone: the longest of each of the next working days, from tomorrow on."""
        gaps = await self._store.read(agenda.to_offer, self._settings.config.me.hours) or []
        today, longest = self._settings.clock.now().date(), {}
        for gap in sorted(gaps, key=lambda gap: gap.end - gap.start):
            if gap.start.date() > today:
                longest[gap.start.date()] = gap
        return [longest[day] for day in sorted(longest)[:_DAYS_OFFERED]]

    async def calendars(self) -> list[Calendar]:
        return await self._store.read(event_cards.calendars, self._cards.router())

    async def add(
        self,
        title: str,
        start: datetime,
        end: datetime | None = None,
        *,
        guests: Sequence[str] = (),
        location: str = "",
        calendar: str | None = None,
    ) -> Card:
        return await self._card(
            lambda new: new.add(title, start, end, guests=guests, location=location, calendar=calendar)
        )

    async def move(self, id: str, start: datetime, end: datetime | None = None) -> Card:
        return await self._card(lambda new: new.move(id, start, end))

    async def cancel(self, id: str, *, series: bool = False) -> Card:
        return await self._card(lambda new: new.cancel(id, series=series))

    async def _card(self, make: Callable[[EventCards], Proposal]) -> Card:
        me = self._settings.config.me
        return await self._cards.file_own(lambda db, router: make(EventCards(db, router, me)))
