from loomtui.domain.actions import Action
from tests.support.loop import reply_card, to_cards
from tests.support.pilot import NARROW, running


async def answer(app, question, text):
    await app.sees(question)
    await app.type(text)
    await app.press("enter")


async def test_a_goal_and_its_tasks_are_made_and_moved_by_key(loom):
    async with running(loom, NARROW) as app:
        await to_cards(app)
        app.app.main.action_place("goals")
        await app.sees("to add a task")
        await app.press("n")
        await answer(app, "New goal", "Win [pilots]")
        await answer(app, "How will you know", "three paid; one renewal")
        await answer(app, "give it up", "none by May")
        await app.sees("one renewal", "none by May")
        await app.press("t")
        await answer(app, "Under: Win [pilots]", "Call Ana")
        await app.sees("it serves “Win [pilots]”")
        await app.press("w")
        await answer(app, "Wait for", "ana@example.com")
        await app.sees("for a reply from ana@example.com")
        await app.press("x")
        await app.sees("1/1")


async def test_raising_an_outbound_level_to_auto_asks_first(loom):
    async def decision():
        return (
            await loom.gate.check(Action("mail.send", "ana@example.com", {"in_reply_to": "<m@example.com>"}))
        ).decision

    async with running(loom, NARROW) as app:
        await to_cards(app)
        app.app.main.action_place("authority")
        await app.sees("mail.send")
        await app.press("n")
        await answer(app, "for one target", "Ana@example.com")
        await app.sees("only drafted")
        await app.press("5")
        await app.sees("Go ahead unasked?")
        assert await decision() == "card"
        await app.press("y")
        await app.sees("auto*", "Set by you")
        assert await decision() == "auto"
        await app.press("x")
        await app.no_longer_sees("ana@example.com")


async def test_the_audit_log_is_checked_filtered_and_leads_to_its_card(loom):
    await loom.cards.skip((await reply_card(loom)).id)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        app.app.main.action_place("audit")
        await app.sees("The chain is whole", "card.made", "Background")
        await app.press("f", "2")
        await app.no_longer_sees("card.made")
        await app.press("enter")
        await app.sees("skipped", "Contract")
