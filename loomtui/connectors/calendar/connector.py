"""The calendar connector. Each poll reads a span of time and compares it with what the last one saw."""

import re
from collections.abc import AsyncIterator, Sequence
from datetime import datetime, timedelta

from loomtui.connectors.blocking import in_thread
from loomtui.connectors.calendar.options import CalendarOptions
from loomtui.connectors.protocol import Batch, Connector, Cursor, token
from loomtui.connectors.web import Web, check_url
from loomtui.domain.actions import Action, Receipt
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Entry
from loomtui.domain.text import count

Files = list[tuple[str, bytes]]  # each with its calendar's name

_AHEAD = timedelta(days=365)
_ACTIONS = ("calendar.respond", "calendar.create", "calendar.move", "calendar.cancel")


class CalendarConnector(Connector[CalendarOptions]):
    about = "Events by CalDAV or ICS address; answers, adds and moves them"
    options_type = CalendarOptions
    secret_label = "Password, or private ICS address"

    @property
    def needs_secret(self) -> bool:
        options = self.options
        return bool(options.user or not options.url) and not (options.password_command or options.token_command)

    @property
    def actions(self) -> frozenset[str]:
        return frozenset(_ACTIONS if self.options.is_caldav else ())

    async def test(self) -> str:
        found = count(len((await anext(self.poll({}))).entries), "event")
        return f"Found {found} from {count(self.options.days, 'day')} ago to a year ahead."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        now = self.settings.clock.now()
        start, end = now - timedelta(days=self.options.days), now + _AHEAD
        if self.options.is_caldav:
            yield await in_thread(self._read_account, await self._secret(), start, end, cursor)
            return
        # Once a day the file is read even if it is the same, since the span moves on.
        today = now.date().isoformat()
        web = Web(self.options.timeout, self.options.ca_file)
        data, version = await web.fetch_changed(
            await self._address(), cursor if cursor.get("day") == today else {}, now
        )
        if data is None:
            return
        # A login page, or half a download, must not cancel every event.
        if b"END:VCALENDAR" not in data[-4096:].upper().replace(b"\0", b""):
            raise LoomError("The address does not lead to an ICS file. For CalDAV, give `user` as well.")
        yield await in_thread(self._compare, [(self.name, data)], start, end, cursor | version | {"day": today})

    async def act(self, action: Action, key: str) -> Receipt:
        return await in_thread(self._change, await self._secret(), action, key, act=True)

    async def verify(self, action: Action, key: str) -> Receipt:
        return await in_thread(self._change, await self._secret(), action, key, act=False)

    def _change(self, secret: str, action: Action, key: str, *, act: bool) -> Receipt:
        from loomtui.connectors.calendar.changes import CHANGES
        from loomtui.connectors.calendar.dav import account

        with account(self.options, secret) as opened:
            change = CHANGES[action.kind](opened, self.settings, action, key)
            return change.act() if act else change.verify()

    def _read_account(self, secret: str, start: datetime, end: datetime, cursor: Cursor) -> Batch:
        from loomtui.connectors.calendar.dav import account

        with account(self.options, secret) as opened:
            files = [(name, text.encode()) for name, text in opened.between(start, end)]
            facts = {"calendars": opened.names, "tells_others": opened.tells_others}
        return self._compare(files, start, end, cursor | facts)

    def _compare(self, files: Files, start: datetime, end: datetime, cursor: Cursor) -> Batch:
        from loomtui.ingest.read import read_bytes
        from loomtui.ingest.readers.ics import NO_EVENTS

        clock = self.settings.clock
        read = Batch.of(
            (one for name, data in files for one in read_bytes(f"{name}.ics", data, clock.zone, clock.now())), {}
        )
        problems = [problem for problem in read.problems if problem.reason != NO_EVENTS]
        before: dict[str, list[str]] = cursor.get("events", {})
        entries, events = [], {}
        for entry in read.entries:
            id, event = str(entry.source_id), entry.event
            if event and event.start and event.end and (id in before or (event.end >= start and event.start <= end)):
                events[id] = [event.end.isoformat(), token(ascii(entry))[:12]]
                if events[id] != before.get(id):
                    entries.append(entry)
        # An event that has only slipped into the past, or that could not be read this time, is not cancelled.
        missing = {
            id: seen for id, seen in before.items() if id not in events and datetime.fromisoformat(seen[0]) > start
        }
        unread = {id: seen for id, seen in missing.items() if problems and _still_named(id, files, read.entries)}
        return Batch(entries, cursor | {"events": unread | events}, problems, ended=[*missing.keys() - unread.keys()])

    async def _secret(self) -> str:
        return await self.credentials.get(self.options.token_command or self.options.password_command)

    async def _address(self) -> str:
        address = self.options.url or await self._secret()
        try:
            check_url(address)
        except ValueError:
            raise LoomError("With no `url`, the secret must be the calendar's private https:// address.") from None
        return address


def _still_named(id: str, files: Files, read: Sequence[Entry]) -> bool:
    """Whether an event is in the files although its series was not read from them."""
    uid = re.sub(r"/\d{8}T\d{6}Z$", "", id)
    # Of a series whose rule cannot be read, one date is.
    if sum(entry.thread == uid for entry in read) > 1:
        return False
    return any(uid.encode() in re.sub(rb"\r?\n[ \t]", b"", data) for _, data in files)
