import pytest

from loomtui.domain.claims import Basis, Quote, Relation
from loomtui.domain.records import Entry, Voice
from tests.support.claims import heard, holding, on, say
from tests.support.pilot import NARROW, running


@pytest.fixture
async def app(loom):
    mail = await heard(loom, "Hello. We are too small to pay for this. Bye.", author="Ana", time=on(2, 20))
    await say(loom, "Launch on 12 March", kind="decision", about="launch", valid_from=on(1, 5))
    await say(loom, "Launch on 9 April", kind="decision", about="launch", valid_from=on(2, 3), people=("Ana",))
    await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS, valid_from=on(1, 1))
    quote, against = Quote(mail.record, "too small to pay"), ((Relation.WEAKENS, "c3"),)
    await say(loom, "Ana cannot pay", Voice.OUTSIDE, sources=(quote,), evidence_for=against)
    async with running(loom, NARROW) as driver:
        await driver.press("shift+tab")
        await driver.sees("[state]", "Launch on 9 April")
        yield driver


async def test_from_a_hypothesis_to_its_evidence_to_the_quote_and_back(app):
    await app.press("G", "enter")
    await app.sees("Evidence", "−1", "Retention")
    await app.press("j", "enter")
    await app.sees("“too small to pay”")
    await app.press("enter")
    await app.sees("Hello. We are too small to pay for this.", "c4 Ana cannot pay")
    await app.press("escape")
    await app.sees("“too small to pay”")


async def test_history_and_time_travel(app):
    assert "12 March" not in app.text
    await app.press("h")
    await app.sees("5 Jan ○ c1 Launch on 12 March", "3 Feb ● c2 Launch on 9 April")
    await app.press("escape", "t")
    await app.type("20 January")
    await app.press("enter")
    await app.sees("as of 20 Jan", "Launch on 12 March")
    assert "9 April" not in app.text
    await app.press("escape")
    await app.sees("Launch on 9 April")


async def test_search_as_you_type_with_a_filter(app):
    await app.press("slash", *"tea")
    await app.no_longer_sees("Launch on 9 April")
    await app.sees("Small teams fit best")
    await app.press("escape", "slash")
    await app.type("author:ana kind:message")
    await app.press("enter", "left_square_bracket", "left_square_bracket")
    await app.sees("[raw]", "Hello. We are too small")


async def test_one_key_each_to_pin_correct_revoke_dispute_and_forget(app, loom):
    await app.press("p")
    await app.sees("Pinned: it will not fade")
    await app.press("e")
    await app.type(", at noon")
    await app.press("enter")
    await app.sees("▸ decision   Launch on 9 April, at noon")

    await app.press("r")
    await app.no_longer_sees("at noon")
    await app.press("u")
    await app.sees("Undone")
    app.app.clear_notifications()
    await app.sees("at noon")

    await app.press("g", "d")
    await app.type("Launch in May")
    await app.press("enter")
    await app.sees("disputed")

    await app.press("G", "x")
    await app.sees("Forget this for good?")
    await app.press("enter", "y")
    await app.sees("Erased")
    assert await holding(loom) == ["Ana cannot pay", "Launch on 9 April, at noon", "Launch in May"]


async def test_a_long_layer_is_drawn_from_end_to_end(app, loom):
    await loom.memory.intake.add("log", [Entry(text=f"line {n} [/bold] \x1b[2J", time=on(1, 1)) for n in range(5000)])
    await app.press("left_square_bracket", "left_square_bracket")
    await app.sees("5,001", "line 4999 [/bold]")
    await app.press("G")
    await app.sees("line 0 [/bold]")
    assert "\x1b" not in app.text


async def test_a_person_has_a_page(app):
    await app.press("P")
    await app.sees("▸ Ana")
    await app.press("enter")
    await app.sees("Known", "Launch on 9 April")
