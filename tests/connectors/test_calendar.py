from datetime import timedelta

import pytest

from loomtui.domain.actions import Action, Level, Outcome
from loomtui.domain.errors import LoomError
from tests.support.mail_servers import PASSWORD
from tests.support.samples import NOW, calendar, event, mail

INVITATION = (
    "SUMMARY:Design review",
    "DTSTART;TZID=Europe/Berlin:20260305T140000",
    "DTEND;TZID=Europe/Berlin:20260305T150000",
    "SEQUENCE:2",
    "ORGANIZER;CN=Ann:mailto:ann@example.com",
    "ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE:mailto:Sam@example.com",
    "ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:bo@example.com",
)
WEEKLY = ("SUMMARY:Stand-up", "DTSTART;TZID=Europe/Berlin:20260303T090000", "RRULE:FREQ=WEEKLY;COUNT=3")


async def test_follows_moves_exceptions_and_deletions(dav, sync, stored):
    dav.put("a.ics", content=calendar(event(*INVITATION, uid="a"))).raise_for_status()
    dav.put("b.ics", content=calendar(event(*WEEKLY, uid="b"))).raise_for_status()
    assert [(await sync()).added, (await sync()).added] == [4, 0]

    dav.put("a.ics", content=calendar(event(*INVITATION, uid="a")).replace("20260305", "20260306"))
    dav.put("b.ics", content=calendar(event(*WEEKLY, "EXDATE;TZID=Europe/Berlin:20260310T090000", uid="b")))
    await sync()
    days = sorted((one.time.day, one.event.cancelled) for one in await stored())
    assert days == [(3, False), (6, False), (10, True), (17, False)]

    dav.delete("a.ics")
    await sync()
    assert (await stored())[-1].text.startswith("Cancelled: Design review")


async def test_an_event_that_slips_into_the_past_is_not_cancelled(loom, dav, sync, stored):
    dav.put("a.ics", content=calendar(event(*INVITATION)))
    await sync()
    loom.settings.clock.set(NOW + timedelta(days=60))
    await sync()
    assert [one.event.cancelled for one in await stored()] == [False]


async def test_answers_an_invitation_for_the_user_alone(loom, dav, sync, stored):
    dav.put("a.ics", content=calendar(event(*INVITATION)))
    actor, answer = loom.connectors.actor("cal"), Action("calendar.respond", "", {"uid": "e1", "answer": "accepted"})
    assert (await actor.verify(answer, "key")).outcome is Outcome.FAILED

    assert "organiser has not been told" in (await actor.act(answer, "key")).detail
    assert (await actor.verify(answer, "key")).outcome is Outcome.VERIFIED
    await sync()
    (record,) = await stored()
    assert record.event.attendees == {"sam@example.com": "accepted", "bo@example.com": "needs-action"}
    assert record.event.sequence == 2
    with pytest.raises(LoomError, match="not in your calendar"):
        await actor.act(Action("calendar.respond", "", {"uid": "other", "answer": "declined"}), "key")


async def test_creates_an_event_once_and_reads_it_back(loom, dav, sync, stored):
    payload = {
        "title": "Call; with, Ann",
        "start": "2026-03-04T11:00",
        "body": "a\nEND:VEVENT",
        "attendees": ["ann@example.com"],
    }
    actor, create = loom.connectors.actor("cal"), Action("calendar.create", "", payload)
    await actor.act(create, "key")
    await actor.act(create, "key")

    receipt = await actor.verify(create, "key")
    assert (receipt.outcome, receipt.detail) == (
        Outcome.VERIFIED,
        "Read it back: Call; with, Ann, Wed 04 Mar 2026 11:00.",
    )
    await sync()
    assert [(one.title, one.event.end.hour) for one in await stored()] == [("Call; with, Ann", 12)]


@pytest.mark.parametrize(
    ("changes", "secret", "cause"),
    [
        ({}, "wrong", "refused the login"),
        ({"ca_file": ""}, PASSWORD, "certificate"),
        ({"calendars": ["x"]}, PASSWORD, "no calendar x"),
    ],
)
async def test_set_up_names_the_cause(loom, radicale, changes, secret, cause):
    with pytest.raises(LoomError, match=cause):
        await loom.connectors.add("cal", radicale | changes, secret)


async def test_an_event_that_turns_unreadable_is_not_cancelled_but_a_deleted_one_is(loom, site, sync, stored):
    site.pages["/a.ics"] = calendar(event(*INVITATION, uid="review"), event("DTSTART:20260310T100000Z", uid="lunch"))
    await loom.connectors.add("cal", {"kind": "calendar", "url": f"{site.url}/a.ics"})
    await sync()
    site.pages["/a.ics"] = calendar(event("DTSTART:soon", uid="review"))
    assert len((await sync()).skipped) == 1
    assert [(one.thread, one.event.cancelled) for one in await stored()] == [("review", False), ("lunch", True)]


async def test_a_private_ics_address_is_a_secret_and_is_fetched_only_when_changed(loom, site, sync, stored):
    site.pages["/s3cret.ics"] = calendar(event(*INVITATION, uid="a"), event(*WEEKLY, uid="b"))
    await loom.connectors.add("cal", {"kind": "calendar"}, f"{site.url}/s3cret.ics")
    assert [(await sync()).added, (await sync()).added] == [4, 0]
    assert site.log[-1][2] == 304
    assert "s3cret" not in loom.settings.paths.config.read_text()
    assert loom.connectors.offering("calendar.respond") is None

    site.pages["/s3cret.ics"] = "<html>Please log in</html>"
    assert "not lead to an ICS file" in (await loom.connectors.sync())[0].error
    assert not any(one.event.cancelled for one in await stored())
    site.pages["/s3cret.ics"] = calendar()
    await sync()
    assert all(one.event.cancelled for one in await stored())


async def test_an_invitation_by_mail_and_in_the_calendar_is_one_card(loom, dav, tmp_path):
    invitation = calendar(event(*INVITATION))
    (tmp_path / "invitation.eml").write_bytes(mail(invitation, Content_Type="text/calendar"))
    await loom.memory.intake.files([tmp_path / "invitation.eml"])
    dav.put("a.ics", content=invitation)
    await loom.connectors.set_trust("cal", Level.ASK)
    await loom.loop.tick()
    (card,) = await loom.cards.list()

    assert (await loom.cards.approve(card.id)).receipt.outcome is Outcome.VERIFIED
    assert "PARTSTAT=ACCEPTED" in dav.get("a.ics").text
    await loom.loop.tick()
    assert await loom.cards.list() == []


async def test_outlook_serves_its_published_calendar_only_to_a_browser(loom, site, sync):
    def outlook(request, sent):
        if "Mozilla/5.0 (" in request.headers["User-Agent"] and "Chrome/" in request.headers["User-Agent"]:
            return 200, {}, calendar(event(*INVITATION))
        return 302, {"Location": "/owa/auth/errorfe.aspx?httpCode=500"}, ""

    site.answer = outlook
    await loom.connectors.add("cal", {"kind": "calendar"}, f"{site.url}/owa/calendar/a@example.com/b/calendar.ics")
    assert (await sync()).added == 1
