"""Mail, the calendar and people, by keyboard."""

import pytest

from tests.office.test_agenda import invited, meeting, read
from tests.support.loop import World, mail, reply_card, to_cards
from tests.support.pilot import NARROW, running


@pytest.fixture
def world(loom, settings, monkeypatch):
    loom.store.created = False
    return World.connect(settings, monkeypatch)


async def test_approving_a_stock_draft_opens_it_and_typing_replaces_the_stock_sentence(loom, world):
    await reply_card(loom, Cc="cy@example.com")
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("cy@example.com")
        await app.burst("a", *"Fine.", "ctrl+s", "o", "a")
        await app.until(lambda: world.sent)
    [sent] = world.sent
    assert (sent["body"], sent["to"], sent["cc"]) == ("Hi Ana,\n\nFine.\n\nSam", ["ana@example.com"], [])


async def test_the_envelope_is_edited_from_the_editor(loom, world, tmp_path):
    (deck := tmp_path / "deck.pdf").write_text("%PDF")
    await reply_card(loom)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Contract")
        await app.press("e", "Y", "ctrl+t", "down", "b", "o", "enter")
        await app.sees("'bo' is not a mail address")
        await app.type("@example.com")
        await app.press("down", "down")
        await app.type(str(deck)[:-3])
        await app.press("tab", "enter")
        await app.sees("To ana@example.com, Cc bo@example.com")
        await app.press("ctrl+s", "a")
        await app.until(lambda: world.sent)
    assert (world.sent[0]["cc"], world.sent[0]["attachments"]) == (["bo@example.com"], [str(deck)])


async def test_a_new_mail_completes_a_name_and_ends_on_its_card(loom, world):
    await mail(loom, "Good to meet you.")
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.burst("w", *"rui", "tab", "tab", "tab", *"Hi", "enter", "enter", *"Yes", "ctrl+s")
        await app.sees("send this mail to ana@example.com")
        assert world.sent == []
        await app.press("a")
        await app.until(lambda: world.sent)
    assert (world.sent[0]["subject"], world.sent[0]["body"]) == ("Hi", "Yes")


async def test_from_the_calendar_to_a_meeting_a_guest_and_their_thread(loom, world):
    await mail(loom, "The figures look fine to me.", sender="Ann Lee <ann@example.com>", subject="Figures")
    today = {"day": "20260302"}
    await read(loom, "a.ics", meeting("Review", "1400", "1500", *invited("ACCEPTED"), **today))
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.press("E")
        await app.sees("14:00-15:00  Review", "nothing on")
        await app.press("v")
        await app.sees("15:00-17:00  free")
        await app.press("j", "enter")
        await app.sees("Ann Lee  organiser", "Figures")
        await app.press("enter", "n")
        await app.type("Her holiday")
        await app.press("enter")
        await app.sees("ann@example.com", "Her holiday")
        await app.press("j", "j", "enter")
        await app.sees("The figures look fine to me.")
        await app.press("r", "ctrl+f")
        await app.sees("Reply to Ann Lee", "- Tue 3 Mar 09:00-17:00")


async def test_a_receipt_names_its_card_and_does_not_stay_under_a_new_one(loom, world):
    await reply_card(loom)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Contract")
        await app.burst("a", *"Fine.", "ctrl+s", "a")
        await app.sees("“Contract”", "Verified")
        await app.burst("w", *"rui", "tab", "tab", "tab", *"Hi", "enter", "enter", *"Yes", "ctrl+s")
        await app.sees("send this mail to ana@example.com")
        assert "Verified" not in app.text


async def test_a_receipt_does_not_stay_under_a_card_that_arrives_by_itself(loom, world, monkeypatch):
    monkeypatch.setattr("loomtui.tui.cards.board._FADE_SECONDS", 3600)
    await reply_card(loom)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Contract")
        await app.burst("a", *"Fine.", "ctrl+s", "a")
        await app.sees("“Contract”", "Verified")
        await reply_card(loom, "Can you send the floor plan?", subject="Floor plan")
        await app.sees("Floor plan")
        assert "Verified" not in app.text
