from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.memory.reading import deadlines

WRITTEN = datetime.fromisoformat("2026-03-04T10:00:00+01:00")  # a Wednesday


@pytest.mark.parametrize(
    ("sentence", "due"),
    [
        ("I'll send it by Friday.", "03-06 23:59"),
        ("I need it by Wednesday.", "03-04 23:59"),
        ("Sign it by 5pm Thursday.", "03-05 17:00"),
        ("It is due tomorrow at 9:30.", "03-05 09:30"),
        ("need to know by 1 or they go to someone else", "03-04 13:00"),
        ("Send it by 9 tomorrow.", "03-05 09:00"),
        ("It must be in by 5 on Friday.", "03-06 17:00"),
        ("Call me before 4 o'clock.", "03-04 16:00"),
        ("Ideally by Monday 9th.", "03-09 23:59"),
        ("Pay by 20th, please.", "03-20 23:59"),
        ("Let's say next Monday.", "03-09 23:59"),
        ("By end of day Friday, please.", "03-06 23:59"),
        ("I need it by EOD.", "03-04 23:59"),
        ("Approve it before 3pm.", "03-04 15:00"),
        ("You'll have it by the end of the week.", "03-06 23:59"),
        ("Early next week, then.", "03-10 23:59"),
        ("Pay by month end.", "03-31 23:59"),
        ("Reply within 5 working days.", "03-11 23:59"),
        ("It stops within 48 hours.", "03-06 10:00"),
        ("Get it in by the 2nd.", "04-02 23:59"),
        ("It is due on Tuesday 17th March.", "03-17 23:59"),
        ("Send it by Friday the 13th.", "03-13 23:59"),
        ("The offer expires March 20, 2026.", "03-20 23:59"),
        ("Before 2026-04-01 at the latest.", "04-01 23:59"),
        ("We meet on Monday, so send it by Friday.", "03-06 23:59"),
        ("Can you send the notes from Monday's call?", None),
        ("I asked last Friday.", None),
        ("That was on 2 March.", None),
        ("It may 5 times exceed that, by 3/4.", None),
        ("He sat in the sun.", None),
        ("The order is short by 3, so top it up.", None),
        ("Please increase the count by 2.", None),
        ("It was seen by 4 people.", None),
        ("It is run by 3rd party staff.", None),
    ],
)
def test_a_date_is_counted_from_when_it_was_written(sentence, due):
    found = deadlines.find(sentence, WRITTEN)
    assert (found and f"{found.when:%m-%d %H:%M}") == due


def test_a_date_in_january_that_is_named_in_december_is_next_year():
    assert deadlines.find("by 5 January", WRITTEN.replace(month=12)).when.year == 2027


@given(st.lists(st.sampled_from(["by", "the", "31st", "0th", "Feb", "30", "29:00", "13pm", "in", "0", "days", "9/99"])))
def test_any_words_give_a_coming_date_or_none(words):
    found = deadlines.find(" ".join(words), WRITTEN)
    assert found is None or found.when.date() >= WRITTEN.date()
