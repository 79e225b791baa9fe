"""Short ways to put claims and records into a store."""

from datetime import datetime
from zoneinfo import ZoneInfo

from loomtui.domain.claims import Quote, Statement
from loomtui.domain.records import Entry, Voice

BERLIN = ZoneInfo("Europe/Berlin")


def on(month, day, hour=0):
    return datetime(2026, month, day, hour, tzinfo=BERLIN)


async def say(loom, text, voice=Voice.USER, **fields):
    return await loom.memory.claims.remember(Statement(text=text, voice=voice, **fields))


async def heard(loom, text, source="talks", **fields):
    """Stores a message, and returns a quote of all of it."""
    filed = await loom.memory.intake.add(source, [Entry(text=text, **fields)])
    return Quote(filed.ids[0], text)


async def holding(loom, **options):
    return [claim.text for claim in await loom.memory.claims.state(**options)]
