"""The calendar service: what is on, and which times are free."""

from datetime import datetime, timedelta

from loomtui.domain.agenda import Appointment, Gap
from loomtui.domain.errors import BadInput
from loomtui.memory import agenda
from loomtui.settings.settings import Settings
from loomtui.store.store import Store

_LONGEST_SPAN = timedelta(days=3660)


class Agenda:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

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


def check_span(start: datetime, end: datetime) -> None:
    if end <= start:
        raise BadInput("The end must come after the start.")
    if end - start > _LONGEST_SPAN:
        raise BadInput("The agenda gives at most ten years at a time.")
