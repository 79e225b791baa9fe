"""Where a new event goes when no calendar can be written to: a file that any calendar program can open."""

import asyncio
from pathlib import Path

from loomtui.connectors.calendar import occurrences
from loomtui.connectors.mail.compose import recipients
from loomtui.connectors.protocol import file_name, token
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.settings.paths import write_private
from loomtui.settings.settings import Settings


class EventFile:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def act(self, action: Action, key: str) -> Receipt:
        uid = str(action.payload.get("uid") or f"{token(key)}@loomtui")
        organizer = next(iter(self._settings.config.me.addresses), "")
        text = occurrences.new_event(
            action, uid, recipients(action, "attendees"), organizer, self._settings.clock.now()
        )
        await asyncio.to_thread(write_private, self._path(action, key), text.encode())
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        path = self._path(action, key)
        if not await asyncio.to_thread(path.is_file):
            return Receipt(Outcome.FAILED, f"The event is not at {path}.", recovery="Approve it again.")
        return Receipt(
            Outcome.VERIFIED,
            f"Saved the event as {path}. Your calendar has not changed.",
            recovery="Open the file in your calendar program, or connect a CalDAV calendar.",
            reference=str(path),
        )

    def _path(self, action: Action, key: str) -> Path:
        name = file_name(occurrences.title_of(action)).replace(" ", "-")
        return self._settings.paths.drafts / f"{name}-{token(key)[:8]}.ics"
