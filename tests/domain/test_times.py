from contextlib import suppress
from datetime import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loomtui.domain.errors import BadInput
from loomtui.domain.text import inert
from loomtui.domain.times import parse_time
from tests.support.claims import on

MONDAY = on(3, 23, 10)  # The clocks go forward on the 29th.


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2026-04-09", "2026-04-09T08:00+02:00"),
        ("2026-04-09T12:00Z", "2026-04-09T14:00+02:00"),
        ("2026-02-03 09:12", "2026-02-03T09:12+01:00"),
        ("2026/04/09", "2026-04-09T08:00+02:00"),
        ("9 April 14:30", "2026-04-09T14:30+02:00"),
        ("April 9th, 2027", "2027-04-09T08:00+02:00"),
        ("9.4.2026", "2026-04-09T08:00+02:00"),
        ("25/04/2026", "2026-04-25T08:00+02:00"),
        ("Fri 9am", "2026-03-27T09:00+01:00"),
        ("mon 9am", "2026-03-30T09:00+02:00"),
        ("monday 5pm", "2026-03-23T17:00+01:00"),
        ("last friday", "2026-03-20T08:00+01:00"),
        ("tomorrow", "2026-03-24T08:00+01:00"),
        ("tomorrow at noon", "2026-03-24T12:00+01:00"),
        ("9:30", "2026-03-24T09:30+01:00"),
        ("in 2h", "2026-03-23T12:00+01:00"),
        ("in a week", "2026-03-30T10:00+02:00"),
        ("3 days ago", "2026-03-20T10:00+01:00"),
    ],
)
def test_typed_times(typed, expected):
    assert parse_time(typed, MONDAY, default=time(8)).isoformat(timespec="minutes") == expected


@pytest.mark.parametrize("typed", ["", "soon", "7", "2026-02-30", "fri 25pm", "9 April 9am CST", "0001-01-01"])
def test_nonsense_is_refused(typed):
    with pytest.raises(BadInput, match="Cannot read"):
        parse_time(typed, MONDAY)


def test_a_date_with_two_readings_is_not_guessed():
    with pytest.raises(BadInput, match="day first or month first"):
        parse_time("03/04/2026", MONDAY)


PIECES = st.sampled_from(
    ["fri", "in", "ago", "9", "99999", "w", ":", ".", "/", "-", "+", " ", "pm", "T", "Z", "may", "٣"]
)


@settings(max_examples=500)
@given(st.text() | st.lists(PIECES, max_size=8).map("".join))
def test_any_text_gives_a_time_in_the_users_zone_or_a_plain_error(typed):
    with suppress(BadInput):
        assert parse_time(typed, MONDAY).tzinfo is MONDAY.tzinfo


@given(st.lists(st.sampled_from(["\x1b", "[", "]", "2J", "\x07", "\x9b", "\u202e", "\r", "a", "\\"])).map("".join))
def test_nothing_that_a_terminal_obeys_survives(text):
    assert all(character.isprintable() or character == "\n" for character in inert(text))
