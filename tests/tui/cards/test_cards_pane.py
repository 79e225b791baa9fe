from datetime import timedelta

from textual.events import Key

from loomtui.domain.cards import Proposal
from loomtui.domain.records import Voice
from loomtui.store import unsaved
from loomtui.tui.cards import triage
from tests.support.loop import advance, mail, now, reply_card, say, tick, to_cards
from tests.support.pilot import NARROW, running


async def some(loom, number):
    return [await loom.cards.propose(Proposal(title=f"Card {n}", why=f"Reason {n}")) for n in range(number)]


async def standings(loom):
    cards = await loom.cards.list(every_status=True)
    return [card.status for card in sorted(cards, key=lambda card: int(card.id[1:]))]


async def becomes(loom, wanted):
    async for _ in loom.store.changes():
        if await standings(loom) == wanted:
            return


async def test_keys_typed_ahead_each_rule_on_their_own_card(loom):
    await some(loom, 30)
    async with running(loom, NARROW) as app:
        await app.press("escape")
        await to_cards(app)
        await app.sees("Reason 0")
        for key in "aas" * 10:
            app.app.post_message(Key(key, key))
        await app.sees("Nothing waits for you")
        await becomes(loom, ["approved", "approved", "skipped"] * 10)
        await app.press("u")
        await app.sees("Reason 29", "Undone")


async def test_what_i_write_is_what_is_saved_and_the_history_shows_the_receipt(loom):
    await reply_card(loom, subject="[bold]Contract\x1b[31m")
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("[bold]Contract", "save a draft to")
        await app.press("e", "a", "s", "space", "escape", "a")
        await app.sees("unsaved edit")
        await app.press("e", "ctrl+s", "a")
        await app.sees("Verified: Saved a draft")
        (path,) = loom.settings.paths.drafts.iterdir()
        assert "Hi Ana,\n\nas \n\nSam" in path.read_text()
        await app.press("h")
        await app.sees("Receipt", "verified")


async def test_marked_cards_are_snoozed_together_to_a_typed_time(loom):
    cards = await some(loom, 3)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Reason 0")
        await app.press("space", "space", "l")
        await app.type("fri 9am")
        await app.sees("Fri 6 Mar 09:00")
        await app.press("enter")
        await becomes(loom, ["snoozed", "snoozed", "waiting"])
        assert (await loom.cards.get(cards[0].id)).until.isoformat() == "2026-03-06T09:00:00+01:00"


async def test_a_card_that_arrives_never_takes_a_keystroke(loom, monkeypatch):
    monkeypatch.setattr(triage, "_FLOW_SECONDS", 600)
    monkeypatch.setattr(triage, "_READ_SECONDS", 600)
    await some(loom, 3)
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("Reason 0")
        await app.press("s")
        await loom.cards.propose(Proposal(title="Urgent", why="", due=now(loom) - timedelta(days=1)))
        await app.sees("request    Urgent")
        await app.press("s", "s")
        await becomes(loom, ["skipped"] * 3 + ["waiting"])
        await app.press("s")
        await app.sees("Nothing waits")
        await loom.cards.propose(Proposal(title="Latecomer", why=""))
        await app.sees("request    Latecomer")
        await app.press("a")
        await app.sees("only just appeared")
        assert (await standings(loom))[-1] == "waiting"


async def test_a_core_decision_needs_a_choice_and_an_explicit_yes(loom):
    await say(loom, "Launch on 9 April", kind="decision", about="launch/date")
    await say(loom, "Launch on 2 May", Voice.OUTSIDE, kind="decision", about="launch/date", author="Ana")
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("○ You: Launch on 9 April", "○ Ana: Launch on 2 May")
        await app.press("a")
        await app.sees("Which?", "2  will make “Launch on 2 May” your own word")
        await app.press("escape", "c", "c", "a")
        await app.sees("explicit word", "Ana: Launch on 2 May")
        await app.press("y")
        await app.sees("Verified")
        assert [claim.text for claim in await loom.memory.claims.state()] == ["Launch on 2 May"]


async def test_a_stale_card_takes_a_second_look(loom, monkeypatch):
    monkeypatch.setattr(triage, "_READ_SECONDS", 0)
    first = await mail(loom, "What is the price?", days_ago=1)
    await tick(loom)
    await mail(loom, "And the date?", In_Reply_To=first.mail.message_id)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Something changed")
        await app.press("a")
        await app.sees("press a again")
        assert await standings(loom) == ["waiting"]
        await app.press("a", "ctrl+s", "a")
        await becomes(loom, ["approved"])


async def test_a_mute_is_lifted_in_its_tab_and_a_brief_is_read_in_its_own(loom):
    await reply_card(loom)
    advance(loom, hours=1)
    await loom.briefs.deliver("morning")
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("Contract", "briefs 1")
        await app.press("m", "1")
        await app.sees("muted 1", "Nothing waits")
        await app.press("left_square_bracket")
        await app.sees("sender  ana@example.com")
        await app.press("u", "b")
        await app.sees("Morning brief", "Cards 1")
        await app.no_longer_sees("briefs 1")


async def test_rulings_typed_just_before_quitting_are_stored(loom):
    await some(loom, 10)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Reason 0")
        for _ in range(10):
            app.app.main.active.action_skip()
    assert await standings(loom) == ["skipped"] * 10


async def test_undo_after_a_mute_lifts_the_mute_and_only_then_the_ruling_before(loom):
    await some(loom, 2)
    async with running(loom, NARROW) as app:
        await to_cards(app)
        await app.sees("Reason 0")
        await app.press("s", "m", "1")
        await app.sees("Muted request")
        await app.press("u")
        await app.sees("no longer muted", "Reason 1")
        assert await standings(loom) == ["skipped", "waiting"]
        await app.press("u")
        await app.sees("Undone")
        assert await standings(loom) == ["waiting", "waiting"]


async def test_an_edit_under_way_outlives_the_app_and_is_no_draft_until_saved(loom):
    card = await reply_card(loom)
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("save a draft to")
        await app.press("e", *"Zq")
    assert (await loom.cards.get(card.id)).draft == card.draft
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("save a draft to")
        await app.press("a")
        await app.sees("unsaved edit")
        await app.press("e")
        await app.sees("  Zq  ")
        await app.press("ctrl+s")
        await app.sees("Saved your draft")
    assert await loom.cards.unsaved() == {}


async def test_an_unsaved_edit_is_stored_as_it_is_typed_and_goes_with_forgotten_mail(loom):
    card = await reply_card(loom)
    async with running(loom) as app:
        await to_cards(app)
        await app.sees("save a draft to")
        await app.press("e", "Z")
        async for _ in loom.store.changes():
            if await loom.store.read(unsaved.every):
                break
    await loom.memory.eraser.forget(card.evidence[0])
    assert await loom.store.read(unsaved.every) == {}
