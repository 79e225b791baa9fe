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


def days(*lines):
    return [f"{one.time:%d %b}" for one in entries("a.ics", calendar(event(*lines)))]


@pytest.mark.parametrize("start", [NEW_YORK, "DTSTART:20260302T200000Z", "DTSTART:20260302T090000"])
def test_a_bare_date_ends_a_series_after_that_day(start):
    assert days(start, "RRULE:FREQ=WEEKLY;UNTIL=20260316", "EXDATE;VALUE=DATE:20260309") == ["02 Mar", "16 Mar"]


@pytest.mark.parametrize("rule", ["FREQ=WEEKLY;BYDAY=MO, TU;COUNT=3", "freq=weekly; byday=mo,tu; count=3;"])
def test_a_rule_that_is_loosely_written(rule):
    assert days(NEW_YORK, f"RRULE:{rule}") == ["02 Mar", "03 Mar", "09 Mar"]


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        ('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"', "07:00"),
        ("(GMT+01.00) Sarajevo/Warsaw/Zagreb", "07:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "13:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "08:00"),
        ('"(UTC+05:30) Chennai, Kolkata, Mumbai, New Delhi"', "03:30"),
        ("Pacific Daylight Time", "16:00"),
        ("GMT+0200", "07:00"),
    ],
)
def test_a_zone_that_is_named_but_not_defined_keeps_its_summer_time(zone, hour):
    (found,) = entries("a.ics", calendar(event(f"DTSTART;TZID={zone}:20260701T090000")))
    assert f"{found.time.astimezone(UTC):%H:%M}" == hour


@pytest.mark.parametrize("line", ["COMPLETED:20260301T080000Z", "PERCENT-COMPLETE:100"])
def test_a_to_do_is_done_without_a_status(line):
    assert entries("a.ics", calendar(f"BEGIN:VTODO\nUID:c\nSUMMARY:Pay\n{line}\nEND:VTODO"))[0].text == "- [x] Pay"


@pytest.mark.parametrize(("method", "says"), [("COUNTER", "Proposed, not agreed"), ("REPLY", "Lee: tentative")])
def test_a_guests_proposal_or_answer_is_no_event(method, says):
    guest = "ATTENDEE;CN=Lee;PARTSTAT=TENTATIVE:mailto:lee@example.com"
    (found,) = entries("a.ics", calendar(f"METHOD:{method}", event("SUMMARY:Review", NEW_YORK, guest)))
    assert found.event is None and says in found.text and "2 March" in found.text


@pytest.mark.parametrize("line", ["DTEND:later", "DURATION:an hour", "RRULE:FREQ=WEEKLY;BYDAY=XX", "RRULE:FREQ=OFTEN"])
def test_a_bad_line_is_named_in_plain_words(line):
    _, (problem,) = outcome("a.ics", calendar(event("SUMMARY:Bad", NEW_YORK, line)))
    assert line.upper() in problem.upper() or "repeat rule that cannot be read" in problem
