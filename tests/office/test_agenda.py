from datetime import timedelta

import pytest

from loomtui.domain.errors import BadInput
from loomtui.domain.records import Layer
from loomtui.domain.times import parse_end
from loomtui.memory.browse import parse_filter
from tests.support.loop import mail, tick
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


async def test_a_series_is_one_thing_in_the_raw_layer_search_and_the_context(loom):
    await read(loom, "a.ics", meeting("Stand-up", "0900", "0915", "RRULE:FREQ=DAILY", day="20260105"))
    loom.settings.clock.set(NOW + timedelta(hours=2))
    letter = await mail(loom, "Notes from the stand-up are in the wiki.", days_ago=0)
    listed = await loom.memory.browse.ids(Layer.RAW, parse_filter("", NOW))
    assert (listed[0], len(listed)) == (letter.id, 2)

    async def dates(query):
        return [f"{hit.time:%d %b}" for hit in await loom.memory.recall.search(query) if hit.kind == "event"]

    assert await dates("stand-up") == ["03 Mar"]
    assert await dates("stand-up on 17 April 2026") == ["17 Apr"]
    assert (await loom.context.build("stand-up")).text.count("event,") == 1


async def test_an_invitation_says_that_it_moved_and_overlaps_nothing_declined(loom):
    await read(loom, "a.ics", meeting("Review", "1000", "1100", *invited("NEEDS-ACTION")))
    await read(loom, "b.ics", meeting("Review", "1400", "1500", "SEQUENCE:1", *invited("NEEDS-ACTION")))
    await read(loom, "c.ics", meeting("Webinar", "1400", "1500", *invited("DECLINED")))
    [card] = await tick(loom)
    assert card.why.endswith("It has moved from Wed 4 Mar 10:00.")


@pytest.mark.parametrize(
    ("typed", "end"),
    [("45m", "04 14:45"), ("4pm", "04 16:00"), ("wed", "05 00:00"), ("tue", "11 00:00"), ("2026-03-06", "07 00:00"),
     ("2026-03-06T00:00", "06 00:00"), ("thu 9am", "05 09:00")],
)  # fmt: skip
def test_an_end_is_read_from_its_start(typed, end):
    assert f"{parse_end(typed, DAY.replace(hour=14), NOW):%d %H:%M}" == end


async def test_with_no_calendar_to_write_to_an_event_becomes_a_file(loom):
    card = await loom.agenda.add("Lunch", DAY.replace(hour=12))
    done = await loom.cards.approve(card.id)
    assert "Your calendar has not changed" in done.receipt.detail
    [path] = loom.settings.paths.drafts.iterdir()
    assert "DTSTART:20260304T110000Z" in path.read_text()
    await loom.cards.undo(card.id)
    assert not path.exists()
    with pytest.raises(BadInput, match="end after"):
        await loom.agenda.add("Lunch", END, DAY)


async def test_the_commands(loom, cli):
    await read(loom, "a.ics", meeting("Board", "1400", "1500"), meeting("Dentist", "1430", "1530"))
    board, dentist = (await cli("agenda", "--from", "wed", "--to", "wed", "--json")).json
    assert (board["start"], board["clashes"]) == ("2026-03-04T14:00:00+01:00", [dentist["id"]])
    free = (await cli("free", "--from", "wed 13:30", "--to", "18:00", "--minutes", "60", "--json")).json
    assert free == [{"start": "2026-03-04T15:30:00+01:00", "end": "2026-03-04T18:00:00+01:00"}]
    moved = (await cli("event", "move", board["id"], "--start", "15:00")).out
    assert "Move Board (Wed 4 Mar 15:00-16:00)" in moved
    assert "It clashes with “Dentist”" in moved


@pytest.mark.parametrize("second_file", ["a.ics", "update.ics"])
async def test_a_series_that_moves_as_a_whole_is_moved_and_not_doubled(loom, second_file):
    await read(loom, "a.ics", meeting("Sync", "0900", "0930", "RRULE:FREQ=WEEKLY;COUNT=5"))
    await read(loom, second_file, meeting("Sync", "1100", "1130", "RRULE:FREQ=WEEKLY;COUNT=5", "SEQUENCE:1"))
    assert [one.start.hour for one in await loom.agenda.events(NOW, NOW + timedelta(days=60))] == [11] * 5
    [moved] = await loom.agenda.moved_since(NOW - timedelta(hours=1))
    assert (moved.start, moved.moved_from) == (DAY.replace(hour=11), DAY.replace(hour=9))


async def test_single_dates_that_moved_leave_the_rest_of_their_series(loom):
    def exception(day):
        slot = f"RECURRENCE-ID;TZID=Europe/Berlin:{day}T090000"
        return meeting("Sync", "1100", "1130", slot, "SEQUENCE:1", day=day)

    weekly = meeting("Sync", "0900", "0930", "RRULE:FREQ=WEEKLY;COUNT=5")
    await read(loom, "a.ics", weekly, exception("20260304"), exception("20260311"))
    assert [one.start.hour for one in await loom.agenda.events(NOW, NOW + timedelta(days=60))] == [11, 11, 9, 9, 9]
