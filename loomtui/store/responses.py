"""Keeps each event's `response` true to the user's addresses, which may change after the event was stored."""

from contextlib import suppress
from dataclasses import replace

from loomtui.settings.sections.personal import MeConfig
from loomtui.store import meta
from loomtui.store.db import Db
from loomtui.store.errors import StoreError
from loomtui.store.store import Store

_ADDRESSES = "events.responses_for"
_WITH_GUESTS = "r.kind = 'event' AND r.details ->> '$.event.attendees' != '{}'"


async def bring_up_to_date(store: Store, me: MeConfig) -> None:
    if await store.read(_are_stale, me):
        with suppress(StoreError):  # A full disk must not keep the store from opening.
            await store.write(_fill_in, me)


def _are_stale(db: Db, me: MeConfig) -> bool:
    if meta.get(db, _ADDRESSES) == list(me.addresses):
        return False
    return bool(db.value("SELECT 1 FROM records WHERE kind = 'event'"))


def _fill_in(db: Db, me: MeConfig) -> None:
    from loomtui.store import records  # Every start passes through this module, and few need more of it.

    for record in records.select(db, _WITH_GUESTS):
        if record.event and (event := record.event.with_response(me.owns)) != record.event:
            records.set_details(db, record.id, replace(record, event=event))
    meta.put(db, _ADDRESSES, list(me.addresses))
