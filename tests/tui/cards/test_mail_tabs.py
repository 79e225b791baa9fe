from tests.support.loop import advance, mail, say, tick, to_cards
from tests.support.pilot import NARROW, running


async def test_the_owed_tab_finishes_a_promise_and_undoes_that(loom):
    await mail(loom, "I'll send you the survey report by Friday.")
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.press("escape")
        await to_cards(app)
        await app.press("dollar_sign")
        await app.sees("Ana Ruiz promised you", "due 6 Mar")
        await app.press("x")
        await app.sees("Nothing is owed")
        await app.press("u")
        await app.sees("Undone", "survey report")


async def test_one_key_in_the_inbox_makes_a_reply_and_another_says_not_for_me(loom):
    await mail(loom, "The till totals are in the usual folder.", subject="Till totals")
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.press("escape")
        await to_cards(app)
        await app.press("i")
        await app.sees("It asks nothing of you")
        await app.press("r")
        await app.sees("[waiting]", "You said that this mail")
        app.app.screen.panes[1].triage._surprised = float("-inf")
        await app.press("n")
        await app.sees("Not for you")
    assert [item.needs for item in await loom.inbox.items()] == ["nothing"]


async def test_one_key_accepts_a_change(loom):
    await say(loom, "Do the stocktake on 7 April", kind="decision")
    advance(loom, days=1)
    await mail(loom, "The stocktake has been moved to 21 April.")
    await tick(loom)
    async with running(loom, NARROW) as app:
        await app.press("escape")
        await to_cards(app)
        await app.sees("May have changed")
        await app.press("Y")
        await app.sees("now holds")
    assert [claim.text for claim in await loom.memory.claims.state()] == [
        "Ana Ruiz: The stocktake has been moved to 21 April."
    ]
