"""Chat operates the app, and never rules."""

import re
from pathlib import Path

import loomtui
from loomtui.chat.app_guide import KEY
from loomtui.tui.places import PLACES
from tests.support.chat import ask, decide, note
from tests.support.loop import advance, mail, tick


async def use(loom, model, tool, **arguments):
    model.call(tool, **arguments)
    return (await ask(loom)).details.tools[0]


async def test_a_task_is_finished_or_moved_at_once_and_can_be_undone(loom, model):
    task = await loom.frontier.add_task("Send the deck")
    moved = await use(loom, model, "tasks_update", id=task.id, due="friday")
    done = await use(loom, model, "tasks_update", id=task.id, state="done")
    after = await loom.frontier.task(task.id)
    assert (done.status, after.state, f"{after.due:%a %d}") == ("done", "done", "Fri 06")
    assert (await loom.cards.get(done.card)).title == "Mark “Send the deck” as done"
    await loom.cards.undo(done.card)
    await loom.cards.undo(moved.card)
    before = await loom.frontier.task(task.id)
    assert (before.state, before.due) == ("next", None) and await loom.cards.list() == []


async def test_a_task_is_dropped_at_once_but_a_decision_waits_on_a_card(loom, model):
    task, decision = await loom.frontier.add_task("Book the hall"), await decide(loom, "We launch on 9 April")
    dropped = await use(loom, model, "memory_retract", id=task.id)
    asked = await use(loom, model, "memory_retract", id=decision.id, reason="The date is off")
    assert (dropped.status, asked.status) == ("done", "card")
    assert [claim.id for claim in await loom.memory.claims.state()] == [decision.id]
    assert (await use(loom, model, "tasks_update", id=decision.id, state="done")).status == "failed"
    await loom.cards.undo(dropped.card)
    await loom.cards.approve(asked.card)
    assert [claim.id for claim in await loom.memory.claims.state()] == [task.id]


async def test_asking_to_approve_only_brings_the_card_up(loom, model):
    card = await loom.guest("coder").propose("Reply to Dana", "", mail_to=["dana@example.com"], draft="Yes.")
    assert f"[{card.id}]" in (await use(loom, model, "cards_list")).result
    shown = await use(loom, model, "cards_list", id=card.id)
    assert (shown.status, shown.card, (await loom.cards.get(card.id)).status) == ("card", card.id, "waiting")


async def test_a_long_record_is_read_by_passage(loom, model):
    record = await note(loom, "Opening words. " + "Filler. " * 900 + "The price is 40.")
    first = (await use(loom, model, "memory_read", id=record)).result
    assert "Passage 1 of 2" in first and "price" not in first
    assert "The price is 40." in (await use(loom, model, "memory_read", id=record, passage=2)).result


async def test_the_changes_of_a_period_are_listed(loom, model):
    await decide(loom, "We launch on 9 April")
    advance(loom, days=10)
    await decide(loom, "We launch on 2 May")
    await mail(loom, "The hall is booked.", subject="Venue")
    week = (await use(loom, model, "memory_changes", since="3 days ago")).result
    assert "2 May (was “We launch on 9 April”" in week and "Venue" in week
    assert "2 May" not in (await use(loom, model, "memory_changes", since="3 weeks ago", until="yesterday")).result


async def test_the_context_names_urgent_cards_and_says_what_it_cuts(loom):
    for number in range(8):
        await mail(loom, "Can you confirm the price?", subject=f"Offer {number}", sender=f"p{number}@example.com")
    for number in range(40):
        await loom.frontier.add_task(f"Chore number {number}")
    cards, text = await tick(loom), (await loom.context.build("", 4000)).text
    assert f"[{cards[0].id}]" in text and "waiting cards: 3 more not shown" in text
    assert "open tasks: 16 more not shown" in text


async def test_the_model_is_told_the_keys_that_are_in_force(loom, model):
    loom.settings.update({"keys": {"cards.approve": "o"}})
    await ask(loom)
    assert "o approves, e edits its draft" in model.prompt()

    root = Path(loomtui.__file__).parent
    screens = "".join(path.read_text() for path in (root / "tui").rglob("*.py"))
    for id, key in KEY.findall((root / "chat/prompts/app.md").read_text()):
        if id.startswith("open."):
            assert PLACES[id.removeprefix("open.")].key == key
        else:
            assert re.search(rf'Binding\(\s*"{re.escape(key)}[,"].*id="{id}"', screens), id
