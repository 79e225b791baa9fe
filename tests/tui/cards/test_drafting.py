from tests.support.loop import reply_card, schema_of, to_cards
from tests.support.pilot import running
from tests.support.talk import say


async def test_a_card_is_drafted_when_opened_and_again_from_an_instruction(loom, settings, model):
    def draft(request):
        text = "Sorry, not this time." if "decline, kindly" in str(request) else "It is 40 euros."
        return {"text": text, "evidence": []} if schema_of(request) == {"text", "evidence"} else None

    model.respond_with(draft)
    settings.update({"curation.drafts_ahead": 0})
    assert (await reply_card(loom)).drafter is None
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("Draft")
        await app.press("enter")
        await app.sees("It is 40 euros.")
        await app.press("d")
        await app.type("decline, kindly")
        await app.press("enter")
        await app.sees("Sorry, not this time.", "waits for your approval")


async def test_the_status_line_says_that_the_cap_is_spent_and_what_is_unread(loom, settings, model):
    settings.update({"curation.daily_tokens": 100})
    await say(loom, "The office moves to Leeds.")
    await loom.memory.curation.run()
    async with running(loom) as app:
        await app.sees("daily cap spent, 1 record unread")
