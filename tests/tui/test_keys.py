import pytest

from loomtui.domain.cards import Proposal
from loomtui.tui.keymap import key_named, mistakes_in
from tests.support.loop import reply_card, to_cards
from tests.support.pilot import NARROW, running


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Ctrl+X", "ctrl+x"),
        ("^X", "ctrl+x"),
        ("Control-x", "ctrl+x"),
        ("Shift + Ctrl + Up", "ctrl+shift+up"),
        ("Shift+a", "A"),
        ("J", "J"),
        ("Esc", "escape"),
        ("F6", "f6"),
        ("?", "question_mark"),
        ("+", "plus"),
        ("plus", "plus"),
        ("ctrl+", None),
        ("crtl+x", None),
        ("f99", None),
        ("approve", None),
    ],
)
def test_spellings(typed, key):
    assert key_named(typed) == key


def test_the_actions_of_screens_that_are_not_open_are_known():
    assert mistakes_in({"goals.done": "D", "open.audit": ",", "dialog.yes": "j,Y", "app.quit": "^X"}) == []


async def test_an_assigned_key_beats_its_usual_use_but_stays_text_in_the_composer(loom):
    loom.settings.update({"keys": {"cards.skip": "j", "app.add": "Ctrl+E", "app.help": "x"}})
    card = await loom.cards.propose(Proposal(title="First", why="Reason"))
    async with running(loom, NARROW) as app:
        await app.press("x", "j", "ctrl+e")
        await app.sees("A file, a folder")
        await app.press("escape")
        assert app.app.main.chat.composer.text == "xj"
        await to_cards(app)
        await app.sees("Reason", "j skip")
        await app.press("j")
        await app.sees("Skipped")
        assert (await loom.cards.get(card.id)).status == "skipped"


async def test_the_draft_editor_keeps_a_key_that_its_pane_was_given(loom):
    loom.settings.update({"keys": {"cards.approve": "ctrl+s"}})
    await reply_card(loom)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("save a draft to")
        await app.press("e", "Z", "ctrl+s")
        await app.sees("Saved your draft")


async def test_mistakes_are_reported_and_leave_the_usual_keys(loom):
    loom.settings.update({"keys": {"cards.aprove": "o", "app.help": "crtl+h"}})
    async with running(loom) as app:
        await app.sees("no action cards.aprove", "cards.approve?", "“crtl+h” is not a key")
        await app.press("f1")
        await app.sees("While you type")
