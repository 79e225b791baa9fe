"""Adding, moving and cancelling through cards, against Radicale."""

from datetime import timedelta

import icalendar
import pytest

from loomtui.domain.actions import Level, Outcome
from loomtui.domain.errors import BadInput
from tests.support.mail_servers import PASSWORD
from tests.support.samples import NOW, calendar, event

WEDNESDAY = NOW.replace(hour=0) + timedelta(days=2)
ZONE = "TZID=Europe/Berlin"
WEEKLY = ("SUMMARY:Stand-up", f"DTSTART;{ZONE}:20260303T090000", "DURATION:PT15M", "RRULE:FREQ=WEEKLY;COUNT=3")
ANNS = ("ORGANIZER:mailto:ann@example.com", "ATTENDEE;PARTSTAT=ACCEPTED:mailto:sam@example.com")


@pytest.fixture
async def put(loom, dav, sync):
    await loom.connectors.set_trust("cal", Level.ASK)

    async def upload(*lines):
        dav.put("a.ics", content=calendar(event(*lines, uid="a"))).raise_for_status()
        await sync()
        return await coming(loom)

    return upload


async def coming(loom):
    return await loom.agenda.events(NOW, NOW + timedelta(days=30))


async def done(loom, card, **how):
    """Approves it, and gives the agenda afterwards."""
    receipt = (await loom.cards.approve(card.id, **how)).receipt
    assert receipt.outcome is Outcome.VERIFIED, receipt
    return [one.when(NOW) for one in await coming(loom)]


async def test_an_event_is_added_moved_and_cancelled(loom, put):
    card = await loom.agenda.add("Lunch", WEDNESDAY.replace(hour=12), guests=["Bo <bo@example.com>"])
    assert card.will == "create the event “Lunch” on Wed 4 Mar 12:00-13:00, with bo@example.com (through cal)"
    assert await coming(loom) == []
    assert await done(loom, card) == ["Wed 4 Mar 12:00-13:00"]
    [lunch] = await coming(loom)
    assert await done(loom, await loom.agenda.move(lunch.id, WEDNESDAY + timedelta(days=1))) == [
        "Thu 5 Mar 12:00-13:00"
    ]
    assert (await loom.agenda.get(lunch.id)).moved_from == lunch.start
    assert await done(loom, await loom.agenda.cancel(lunch.id)) == []


@pytest.mark.parametrize(
    "start", [f"DTSTART;{ZONE}:20260303T090000", "DTSTART:20260303T080000Z", "DTSTART:20260303T090000"]
)
async def test_one_date_of_a_series_changes_alone(loom, put, start):
    first, second, _ = await put(WEEKLY[0], start, *WEEKLY[2:])
    moved = await done(loom, await loom.agenda.move(second.id, second.start.replace(hour=16)))
    assert moved == ["Tue 3 Mar 09:00-09:15", "Tue 10 Mar 16:00-16:15", "Tue 17 Mar 09:00-09:15"]
    assert await done(loom, await loom.agenda.cancel(first.id)) == moved[1:]
    assert await done(loom, await loom.agenda.cancel(second.id)) == moved[2:]
    [last] = await coming(loom)
    assert await done(loom, await loom.agenda.cancel(last.id, series=True)) == []


async def test_a_whole_day_stays_one(loom, put):
    await done(loom, await loom.agenda.add("Offsite", WEDNESDAY))
    [offsite] = await coming(loom)
    assert await done(loom, await loom.agenda.move(offsite.id, WEDNESDAY + timedelta(days=1))) == ["Thu 5 Mar, all day"]


async def test_someone_elses_meeting_is_declined_and_they_can_be_asked_to_move_it(loom, put, dav):
    first, *_ = await put(*WEEKLY, *ANNS)
    card = await loom.agenda.move(first.id, WEDNESDAY.replace(hour=10))
    assert [choice.label for choice in card.choices] == [
        "Move it in my calendar only",
        "Ask ann@example.com to move it",
    ]
    assert len(await done(loom, await loom.agenda.cancel(first.id))) == 2
    assert "DECLINED" in dav.get("a.ics").text.replace("\r\n ", "")


async def test_a_move_does_not_overwrite_one_made_meanwhile(loom, put, dav):
    [call] = await put("SUMMARY:Call", "DTSTART:20260303T080000Z")
    card = await loom.agenda.move(call.id, WEDNESDAY.replace(hour=10))
    dav.put("a.ics", content=calendar(event("SUMMARY:Call", "DTSTART:20260306T080000Z", uid="a")))
    assert "moved this event meanwhile" in (await loom.cards.approve(card.id)).receipt.detail
    assert "20260306" in dav.get("a.ics").text


async def test_the_user_chooses_the_calendar(loom, radicale, dav):
    [first] = loom.settings.config.connectors["cal"]["calendars"]
    home = f"{radicale['url']}{first}-home/"
    dav.request("MKCALENDAR", home).raise_for_status()
    await loom.connectors.remove("cal")
    await loom.connectors.add("cal", radicale | {"calendars": [first, f"{first}-home"], "trust": "ask"}, PASSWORD)
    await loom.connectors.sync()
    card = await loom.agenda.add("Swim", WEDNESDAY.replace(hour=7))
    assert [choice.label for choice in card.choices] == [first, f"{first}-home"]
    await done(loom, card, choice=2)
    assert "Swim" in dav.get(home).text
    assert "Swim" not in dav.get("").text
    with pytest.raises(BadInput, match="no calendar called Gym"):
        await loom.agenda.add("Swim", WEDNESDAY, calendar="Gym")


async def test_an_agent_reads_the_agenda_and_can_only_propose(loom, put):
    [call] = await put("SUMMARY:Call", f"DTSTART;{ZONE}:20260304T150000", "DURATION:PT30M")
    agent = loom.guest("helper")
    assert [one.id for one in await agent.call("agenda", start="wed")] == [call.id]
    free = await agent.call("free_times", start="wed afternoon", end="18:00")
    assert [(gap.start.hour, gap.end.hour) for gap in free] == [(14, 15), (15, 17)]
    card = await agent.call("event_propose", change="move", id=call.id, start="4pm")
    assert await coming(loom) == [call]
    assert await done(loom, card) == ["Wed 4 Mar 16:00-16:30"]


async def test_guests_are_told_by_mail_where_the_server_tells_nobody(loom, put, work, smtp):
    await loom.connectors.set_trust("work", Level.ASK)

    async def tell():
        [notice] = await loom.cards.list()
        await loom.cards.approve(notice.id)
        await loom.connectors.sync()  # The copy in the sent folder must not confuse the agenda.
        assert (smtp.received[-1].rcpt_tos, await loom.cards.list()) == (["bo@example.com"], [])
        sent = icalendar.Calendar.from_ical(smtp.mails[-1].get_payload()[1].get_content())
        [told] = sent.events
        return sent["METHOD"], told["SEQUENCE"], told.start.hour, [one.start.hour for one in await coming(loom)]

    await done(loom, await loom.agenda.add("Lunch", WEDNESDAY.replace(hour=12), guests=["bo@example.com"]))
    assert await tell() == ("REQUEST", 0, 11, [12])
    [lunch] = await coming(loom)
    await done(loom, await loom.agenda.move(lunch.id, WEDNESDAY.replace(hour=13)))
    assert await tell() == ("REQUEST", 1, 12, [13])
    await done(loom, await loom.agenda.cancel(lunch.id))
    assert await tell() == ("CANCEL", 2, 12, [])


async def test_guests_who_were_never_invited_hear_of_no_move_and_no_cancellation(loom, put, work):
    await loom.connectors.set_trust("work", Level.ASK)
    await done(loom, await loom.agenda.add("Lunch", WEDNESDAY.replace(hour=12), guests=["bo@example.com"]))
    [lunch] = await coming(loom)
    await done(loom, await loom.agenda.move(lunch.id, WEDNESDAY.replace(hour=13)))
    [notice] = await loom.cards.list()
    assert notice.title.startswith("Invitation: Lunch, Wed 4 Mar 13:00")
    await done(loom, await loom.agenda.cancel(lunch.id))
    assert await loom.cards.list() == []
