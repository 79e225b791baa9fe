"""`forget` never changes what Approve sends without the user seeing it."""

import pytest

from loomtui.domain.errors import Refused
from tests.support.loop import World, mail, reply_card

REFUSAL = "No, we cannot accept these terms. Let me know if 40k works."
SECRET = "The biopsy showed a mild condition that needs two weeks of rest at home."


@pytest.fixture
def world(settings, monkeypatch):
    return World.connect(settings, monkeypatch)


async def unrelated(loom, text):
    return await mail(loom, text, subject="Other", sender="bo@example.org", to="list@example.org")


async def test_an_edit_that_shares_a_few_words_is_sent_as_written(loom, world):
    card = await reply_card(loom)
    other = await unrelated(loom, "Let me know.")
    await loom.cards.edit(card.id, f"{REFUSAL} See row {other.id} of the sheet.")
    proposed = await loom.guest("coder").propose("Hello", "", mail_to=["cy@example.com"], draft="Let me know when.")

    erased = await loom.memory.eraser.forget(other.id)

    assert erased.drafts_alike == [card.id, proposed.id]
    assert (await loom.cards.get(proposed.id)).draft == "Let me know when."
    await loom.cards.approve(card.id)
    assert [sent["body"] for sent in world.sent] == [f"{REFUSAL} See row {other.id} of the sheet."]


async def test_an_edit_that_quotes_it_loses_only_the_quote_and_must_be_read_again(loom, world):
    card, other = await reply_card(loom), await unrelated(loom, SECRET)
    await loom.cards.edit(card.id, f"I will be late. {SECRET} {REFUSAL}")
    await loom.cards.keep_unsaved(card, f"Still typing. {SECRET}")
    assert (await loom.memory.eraser.preview(other.id)).drafts_changed == [card.id]

    await loom.memory.eraser.forget(other.id)

    with pytest.raises(Refused, match="Look at it again"):
        await loom.cards.approve(card.id)
    assert (await loom.cards.look(card.id)).draft == f"I will be late. [forgotten] {REFUSAL}"
    assert await loom.cards.unsaved() == {card.id: "Still typing. [forgotten]"} and world.sent == []


async def test_a_message_being_typed_keeps_its_own_words(loom):
    other, conversation = await unrelated(loom, "Let me know."), await loom.chat.new()
    await loom.chat.save_draft(conversation.id, REFUSAL)
    await loom.memory.eraser.forget(other.id)
    assert (await loom.chat.get(conversation.id)).draft == REFUSAL
