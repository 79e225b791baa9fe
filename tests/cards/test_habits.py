from loomtui.domain.actions import Action
from loomtui.domain.records import Voice
from tests.support.loop import World, advance, mail, reply_card, say, tick


async def improvement(loom):
    (card,) = [card for card in await tick(loom) if card.type == "improvement"]
    assert "On past runs" in card.why and card.evidence
    return card


async def test_skipping_one_sender_proposes_a_mute_that_applies_only_on_approval(loom):
    for number in range(3):
        assert await tick(loom) == []
        await loom.cards.skip((await reply_card(loom, subject=f"Offer {number}")).id)
    card = await improvement(loom)
    assert await loom.authority.mutes() == []
    await loom.cards.approve(card.id)
    await mail(loom, "Could you look at one more?")
    assert await tick(loom) == []
    await loom.cards.undo(card.id)
    assert {card.type for card in await loom.cards.list()} == {"reply", "improvement"}


async def test_unedited_approvals_propose_more_authority_for_that_target_alone(loom, settings, monkeypatch):
    World.connect(settings, monkeypatch)
    for number in range(5):
        sent = await loom.cards.approve((await reply_card(loom, subject=f"Order {number}")).id)
    card = await improvement(loom)
    assert card.explicit and (await loom.gate.check(sent.action)).decision == "card"
    await loom.cards.approve(card.id)
    assert (await loom.gate.check(sent.action)).decision == "auto"
    assert (await loom.gate.check(Action("mail.send", "bob@example.com", {}, "post"))).decision == "card"
    await loom.cards.undo(card.id)
    assert (await loom.gate.check(sent.action)).decision == "card" and loom.connectors.trust("post") == "ask"


async def test_a_tool_that_keeps_failing_is_proposed_for_retirement(loom, settings, monkeypatch):
    World.connect(settings, monkeypatch).fault = "refuse"
    failing = await reply_card(loom)
    for _ in range(3):
        await loom.cards.approve(failing.id)
    await loom.cards.approve((await improvement(loom)).id)
    assert (await loom.cards.get(failing.id)).action.kind == "mail.draft"


async def test_a_topic_corrected_again_and_again_gets_a_verification_step(loom):
    for price in range(3):
        advance(loom, hours=1)
        await loom.memory.claims.revoke((await say(loom, f"It costs {price}", Voice.OUTSIDE, about="price")).id)
    await loom.cards.approve((await improvement(loom)).id)
    advance(loom, hours=1)
    await say(loom, "It costs 9", Voice.OUTSIDE, about="price")
    assert "It costs 9" in [card.title for card in await loom.cards.list()]


async def test_corrected_notes_of_one_family_propose_a_new_kind(loom):
    for name in ("acme", "bolt", "cog"):
        note = await say(loom, f"{name} ships weekly", about=f"supplier/{name}")
        await loom.memory.claims.correct(note.id, f"{name} ships monthly")
    card = await improvement(loom)
    await loom.cards.approve(card.id)
    assert "supplier" in loom.memory.claims.kinds
    await loom.cards.undo(card.id)
    assert "supplier" not in loom.memory.claims.kinds


async def test_corrected_guesses_propose_a_strategy_edit_that_loads(loom):
    for number in range(3):
        await loom.memory.claims.revoke((await say(loom, f"Guess {number}", Voice.INFERENCE)).id)
    card = await improvement(loom)
    own = loom.settings.paths.strategies / f"{card.action.target}.py"
    assert (await loom.cards.approve(card.id)).receipt.outcome == "verified"
    assert '.slot("caution"' in own.read_text()
    await loom.cards.undo(card.id)
    assert not own.exists()


async def test_a_host_approved_three_times_is_proposed_for_the_list(loom, model):
    for page in range(3):
        async with loom.runs.start("chat") as run:
            fetch = Action("tool.fetch", "127.0.0.1", {"url": f"{model.address}/{page}"})
            verdict = await loom.runtime.gate.request(fetch, run=run, proposer="model", why="to read it")
        await loom.cards.approve(verdict.card.id, wait=False)
        await loom.store.write(lambda db: db.run("DELETE FROM intents"))  # Only the ruling matters here.
    await loom.cards.approve((await improvement(loom)).id)
    assert loom.settings.config.tools.hosts == ("127.0.0.1",)


async def test_with_no_model_an_edit_teaches_the_greeting_and_the_closing(loom):
    first = await reply_card(loom)
    await loom.cards.edit(first.id, "Dear Ana,\n\nIt is 40.\n\nWarmly,\nS.")
    await loom.cards.approve(first.id)
    advance(loom, hours=1)
    later = await reply_card(loom, sender="Bob Ito <bob@example.com>")
    assert later.draft.startswith("Dear Bob,") and later.draft.endswith("Warmly,\nS.") and not later.stale
