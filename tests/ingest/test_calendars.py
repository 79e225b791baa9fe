from datetime import UTC

import pytest

from tests.support.samples import NOW, calendar, entries, event, outcome

NEW_YORK = "DTSTART;TZID=America/New_York:20260302T090000"


def test_a_series_follows_its_zone_through_exceptions_moves_and_cancellations():
    series = event(
        "SUMMARY:Sync", NEW_YORK, "RRULE:FREQ=WEEKLY;COUNT=5", "EXDATE;TZID=America/New_York:20260316T090000"
    )
    moved = event("SUMMARY:Sync", "RECURRENCE-ID:20260323T130000Z", "DTSTART:20260324T100000Z")
    cancelled = event("SUMMARY:Sync", "RECURRENCE-ID:20260330T130000Z", "DTSTART:20260330T130000Z", "STATUS:CANCELLED")
    found = entries("a.ics", calendar(series, moved, cancelled))
    assert [(f"{one.time.astimezone(UTC):%d %H}", one.event.cancelled) for one in found] == [
        ("02 14", False),
        ("09 13", False),
        ("24 10", False),
        ("30 13", True),
    ]
    assert found[2].source_id == "e1/20260323T130000Z"


def test_an_old_endless_series_reaches_today_and_stops_a_year_on():
    found = entries("a.ics", calendar(event("DTSTART:20100104T090000", "RRULE:FREQ=WEEKLY")))
    assert (found[0].time.year, found[-1].time.year, len(found)) == (2010, 2027, 205)
    assert NOW.date() in [one.time.date() for one in found]


def test_whole_days_windows_zones_people_and_tasks():
    people = ("ORGANIZER;CN=Ann:MAILTO:Ann@example.com", "ATTENDEE:mailto:sam@example.com")
    trip, call, task = entries(
        "a.ics",
        calendar(
            event("SUMMARY:Trip", "DTSTART;VALUE=DATE:20260305", "DTEND;VALUE=DATE:20260307", uid="a"),
            event('DTSTART;TZID="Pacific Standard Time":20260305T090000', "DURATION:PT30M", *people, uid="b"),
            "BEGIN:VTODO\nUID:c\nSUMMARY:Pay\nDUE;VALUE=DATE:20260310\nEND:VTODO",
        ),
    )
    assert trip.text == "Trip\nWhen: Thursday 5 March 2026 to Friday 6 March 2026"
    assert "18:00 to 18:30 CET" in call.text
    assert (call.author, call.event.organizer) == ("Ann", "ann@example.com")
    assert (call.event.attendees, task.text) == ({"sam@example.com": "needs-action"}, "- [ ] Pay (due 2026-03-10)")


def test_a_time_with_no_zone_is_in_the_calendars_or_else_the_users():
    floating = event("DTSTART:20260305T090000")
    assert entries("a.ics", calendar(floating))[0].time.hour == 9
    assert entries("a.ics", calendar("X-WR-TIMEZONE:America/New_York", floating))[0].time.hour == 15


def test_a_cancellation_by_mail():
    assert entries("a.ics", calendar("METHOD:CANCEL", event(NEW_YORK)))[0].event.cancelled


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (["DTSTART:soon"], "no start time"),
        (["DTSTART;TZID=Atlantis:20260302T090000"], "time zone 'Atlantis'"),
        ([NEW_YORK, "RRULE:FREQ=SECONDLY"], "repeats more often"),
        ([NEW_YORK, "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"], "never comes true"),
        ([NEW_YORK, "RRULE:FREQ=DAILY;INTERVAL=0"], "repeat rule"),
    ],
)
def test_one_bad_event_costs_only_itself(lines, reason):
    found, (problem,) = outcome(
        "a.ics", calendar(event("SUMMARY:Bad", *lines, uid="a"), event("SUMMARY:Good", NEW_YORK))
    )
    assert found[-1].title == "Good"
    assert "'Bad'" in problem and reason in problem
