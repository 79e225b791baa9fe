from datetime import timedelta

from tests.support.samples import NOW, calendar, event

DAY = NOW.replace(hour=0) + timedelta(days=2)  # Wednesday 4 March
END = DAY + timedelta(days=1)


def meeting(title, start, end, *more, day="20260304", uid=None):
    zone = "TZID=Europe/Berlin"
    times = f"DTSTART;{zone}:{day}T{start}00", f"DTEND;{zone}:{day}T{end}00"
    return event(f"SUMMARY:{title}", *times, *more, uid=uid or title)


def invited(answer):
    return "ORGANIZER;CN=Ann Lee:mailto:ann@example.com", f"ATTENDEE;PARTSTAT={answer}:mailto:sam@example.com"


async def read(loom, name, *events):
    (path := loom.settings.paths.data / name).write_text(calendar(*events))
    await loom.memory.intake.files([path])


async def test_clashes_and_gaps_leave_out_what_is_declined_cancelled_or_marked_free(loom):
    await read(
        loom,
        "work.ics",
        meeting("Board", "1400", "1500", *invited("ACCEPTED")),
        meeting("Dentist", "1430", "1530"),
        meeting("Call", "1530", "1600"),
        meeting("Webinar", "1400", "1700", *invited("DECLINED")),
        meeting("Off", "1000", "1100", "STATUS:CANCELLED"),
        meeting("Focus", "0900", "1500", "TRANSP:TRANSPARENT"),
    )
    found = {one.title: one for one in await loom.agenda.events(DAY, END)}
    assert list(found) == ["Focus", "Board", "Dentist", "Call"]
    assert [one.clashes for one in found.values()] == [(), (found["Dentist"].id,), (found["Board"].id,), ()]
    assert found["Board"].response == "accepted"
    gaps = await loom.agenda.free(DAY, END, working_hours=True)
    assert [f"{gap.start:%H:%M}-{gap.end:%H:%M}" for gap in gaps] == ["09:00-14:00", "16:00-17:00"]
    assert len(await loom.agenda.free(DAY, END, 90, working_hours=True)) == 1


async def test_an_event_that_began_before_the_span_is_in_it(loom):
    await read(loom, "a.ics", event("SUMMARY:Trip", "DTSTART;VALUE=DATE:20260301", "DTEND;VALUE=DATE:20260305"))
    assert [one.title for one in await loom.agenda.events(DAY, END)] == ["Trip"]
    assert await loom.agenda.free(DAY, END) == []
    assert await loom.agenda.events(END, END + timedelta(days=1)) == []


async def test_the_organisers_latest_word_wins_whichever_source_is_read_first(loom):
    await read(loom, "update.ics", meeting("Review", "1000", "1100", "SEQUENCE:1", day="20260305"))
    await read(loom, "invite.ics", meeting("Review", "1400", "1500"))
    assert await loom.agenda.events(DAY, END) == []
    [moved] = await loom.agenda.moved_since(NOW - timedelta(hours=1))
    assert (moved.start.day, moved.moved_from) == (5, DAY.replace(hour=14))


async def test_an_invitation_does_not_take_back_its_answer(loom):
    await read(loom, "calendar.ics", meeting("Review", "1400", "1500", *invited("DECLINED")))
    await read(loom, "invite.ics", meeting("Review", "1400", "1500", *invited("NEEDS-ACTION")))
    assert await loom.agenda.events(DAY, END) == []
