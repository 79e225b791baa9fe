"""What a mail that the user has sent leads to."""

import pytest

from loomtui.domain.letters import Envelope
from tests.support.loop import World, advance, mail, sent_mail, tick


@pytest.fixture(autouse=True)
def world(settings, monkeypatch):
    return World.connect(settings, monkeypatch)


async def next_draft(loom):
    advance(loom, minutes=1)
    await mail(loom, "Can you confirm the price?", subject="Price", sender="Bo Lind <bo@example.com>")
    (card,) = await tick(loom)
    return card.draft


@pytest.mark.parametrize(("last", "closing"), [("Cheers,\nS.", "Cheers,\nS."), ("See you at five.", "Sam")])
async def test_placeholders_take_over_a_closing_but_not_a_last_sentence(loom, last, closing):
    card = await loom.mail.write(Envelope(to=("cy@example.com",), subject="Hi"), f"Hi Cy,\n\nAll fine.\n\n{last}")
    await loom.cards.edit(card.id, f"Hi Cy,\n\nAll is fine.\n\n{last}")
    await loom.cards.approve(card.id)
    assert (await next_draft(loom)).endswith(f"\n\n{closing}")


async def test_a_forward_does_not_teach_its_sender_s_signature(loom):
    theirs = await mail(loom, "Hi Sam,\n\nThe parcel left today.\n\nAna")
    card = await loom.mail.forward(theirs.id, Envelope(to=("cy@example.com",)), "For you.")
    await loom.cards.edit(card.id, card.draft.replace("For you.", "For your files."))
    await loom.cards.approve(card.id)
    assert (await next_draft(loom)).endswith("\n\nSam")


async def test_agreeing_to_a_request_keeps_its_date(loom):
    asked = await mail(loom, "Could you send me the menu draft by Friday?")
    await tick(loom)
    await sent_mail(loom, "ana@example.com", "I will send it.", 0, "Re: Contract", In_Reply_To=asked.mail.message_id)
    await tick(loom)
    (debt,) = await loom.memory.owed.every()
    assert (debt.requested, f"{debt.due:%a}") == (False, "Fri")


async def test_a_reply_to_my_own_mail_names_its_recipient(loom):
    await sent_mail(loom, "ana@example.com", "I'll send you the quote by Friday.", days_ago=1)
    await tick(loom)
    (debt,) = await loom.memory.owed.every()
    card = await loom.mail.reply(debt.sources[0].record, "Here is the quote.")
    assert card.why == "You wrote this reply to ana@example.com."


async def test_sending_brings_the_next_check_forward_once(loom):
    await tick(loom)
    advance(loom, seconds=10)
    card = await loom.mail.write(Envelope(to=("cy@example.com",), subject="Hi"), "All fine.")
    await loom.cards.approve(card.id)
    sent_at = loom.settings.clock.now()
    for _ in range(2):
        await loom.loop.run_due()
        assert (await loom.loop.status()).last_tick == sent_at
        advance(loom, seconds=10)


async def test_forwarding_a_forward_passes_on_the_mail_inside_it(loom):
    inner = "From: Clay Co <bills@clay.example>\nDate: 24 Feb 2026 14:03\nSubject: Invoice\n\nIt is 310 euros."
    theirs = await mail(
        loom, f"Can you pay this?\n\n---------- Forwarded message ---------\n{inner}", subject="Fwd: Bill"
    )
    draft = (await loom.mail.forward(theirs.id, Envelope(to=("cy@example.com",)))).draft
    assert draft.index("Can you pay this?") < draft.index("Clay Co") < draft.index("It is 310 euros.")
