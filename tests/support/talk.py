"""Puts messages and claims into memory in a line each."""

from datetime import datetime

from loomtui.domain.claims import Statement
from loomtui.domain.records import Entry, Voice


def at(loom, time):
    return datetime.fromisoformat(time).replace(tzinfo=loom.settings.clock.zone)


async def say(loom, text, time="2026-02-20T10:00", author="Dana", *, source="talk", **fields):
    """Returns the record's id. Each message is in a thread of its own unless one is named."""
    fields = {"thread": f"{time} {text[:40]}", "voice": Voice.USER if author == "Sam" else Voice.OUTSIDE} | fields
    entry = Entry(text=text, time=time and at(loom, time), author=author, **fields)
    return (await loom.memory.intake.add(source, [entry])).ids[0]


async def state(loom, text, since="2026-02-01", **fields):
    return await loom.memory.claims.remember(
        Statement(text=text, voice=Voice.USER, valid_from=at(loom, since), **fields)
    )


async def found(loom, query, k=10, **options):
    return [hit.id for hit in await loom.memory.recall.search(query, k, **options)]
