import asyncio

import pytest

from loomtui.domain.actions import Level
from loomtui.domain.claims import Basis
from loomtui.store import sources
from tests.office.test_agenda import meeting, read
from tests.support import talk
from tests.support.loop import World, advance, mail, reply_card, say, schema_of, tick
from tests.support.readings import reading, states

STEP = {"text": "Write the questions", "why": "to learn the price", "work": "outline"}


@pytest.fixture
def drafting(model):
    draft = {"text": "It is 40 euros.", "evidence": ["c1", "c999"]}
    return model.respond_with(lambda request: draft if schema_of(request) == {"text", "evidence"} else None)


def drafts_asked(model):
    return [model.prompt(at) for at, request in enumerate(model.requests) if schema_of(request) == {"text", "evidence"}]


async def test_a_draft_keeps_its_evidence_and_goes_stale_when_that_falls(loom, drafting):
    price = await say(loom, "The price is 40 euros", kind="decision", about="price")
    card = await reply_card(loom)
    assert (card.draft, card.stale, card.evidence[1:]) == ("It is 40 euros.", False, (price.id,))
    advance(loom, hours=1)
    await say(loom, "The price is 60 euros", kind="decision", about="price")
    assert (await loom.cards.get(card.id)).stale


async def test_a_draft_is_given_the_real_free_times(loom, drafting):
    await read(loom, "a.ics", meeting("Board", "1000", "1500"))
    await reply_card(loom, "Could you meet on Wednesday?")
    assert "Wed 4 Mar 09:00-10:00; Wed 4 Mar 15:00-17:00" in drafts_asked(drafting)[0]


async def test_edits_shape_later_drafts_and_all_versions_are_kept(loom, drafting):
    card = await reply_card(loom)
    await loom.cards.edit(card.id, "Forty. Cheers!")
    await tick(loom)
    await loom.cards.approve(card.id)
    assert [version.author for version in await loom.cards.drafts(card.id)] == ["openai/scripted", "user"]
    await reply_card(loom, subject="Another")
    assert ["Forty. Cheers!" in prompt for prompt in drafts_asked(drafting)] == [False, True]


async def test_auto_sends_a_model_s_draft_to_the_trusted_target_only(loom, settings, drafting, monkeypatch):
    world = World.connect(settings, monkeypatch, trust="auto")
    await loom.authority.set_level("mail.send", Level.AUTO, "ana@example.com")
    await mail(loom, "What is the price?")
    await mail(loom, "What is the price?", sender="eve@example.com")
    assert [card.sender for card in await tick(loom)] == ["eve@example.com"]
    assert [sent["to"] for sent in world.sent] == [["ana@example.com"]]


async def test_a_dead_model_leaves_the_work_queued_and_a_confused_one_is_not_asked_forever(loom, model):
    await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)
    model.fail(401)
    assert "thinking" in (await loom.loop.tick()).problems
    assert "thinking" in (await loom.loop.tick()).problems  # Its default answer has no steps.
    asked = len(model.requests)
    assert await tick(loom) == [] and len(model.requests) == asked > 1


async def test_a_plan_loses_the_model_s_own_numbers_and_repeats(loom, model):
    await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)
    model.answer_json({"steps": [STEP | {"text": f"{number}. Ask ten teams"} for number in (1, 2)]})
    (card,) = await tick(loom)
    assert card.why.splitlines()[1:] == ["1. Ask ten teams"]


async def test_tasks_are_worked_on_only_once_adopted_and_only_with_authority(loom, model):
    await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)
    model.answer_json({"steps": [STEP]}).answer_json({"text": "1. What do you pay now?", "evidence": []})
    (plan,) = await tick(loom)
    await loom.authority.set_level("task.work", Level.OBSERVE)
    await loom.cards.approve(plan.id)
    await tick(loom)
    assert len(model.requests) == 1
    await loom.authority.set_level("task.work", None)
    await tick(loom)
    (task,) = (await loom.frontier.tree()).tasks
    assert task.state == "done" and (await loom.frontier.versions(task.id))[0].text.startswith("1. What")


async def test_a_remote_model_waits_for_consent_and_never_sees_local_only_mail(loom, settings, drafting):
    settings.update({"model.remote": True})
    secret = await mail(loom, "Is the diagnosis back?", subject="Clinic")
    await loom.store.write(sources.set_local_only, secret.source, True)
    await mail(loom, "What is the price?")
    (consent,) = [card for card in await tick(loom) if card.type == "consent"]
    assert drafting.requests == []
    await loom.cards.approve(consent.id)
    await tick(loom)
    assert len(drafts_asked(drafting)) == 1 and "diagnosis" not in str(drafting.requests)
    await loom.cards.undo(consent.id)
    assert await loom.memory.spending.model() is None


async def test_only_the_top_cards_are_drafted_ahead_and_the_rest_when_opened(loom, drafting):
    for number in range(5):
        await mail(loom, "What is the price?", sender=f"buyer{number}@example.com", subject=f"Order {number}")
    waiting = await tick(loom)
    assert [card.drafter is not None for card in waiting] == [True, True, True, False, False]
    for _ in range(2):
        assert (await loom.drafts.on_opening(waiting[-1].id)).draft == "It is 40 euros."
    await tick(loom)
    assert len(drafts_asked(drafting)) == 4


async def test_a_model_s_draft_is_redone_once_when_its_facts_change_and_the_user_s_never(loom, drafting):
    await say(loom, "The price is 40 euros", kind="decision", about="price")
    theirs = await reply_card(loom)
    await loom.drafts.write(theirs.id, "be brief")
    mine = await reply_card(loom, sender="bo@example.com", subject="Another")
    await loom.cards.edit(mine.id, "Forty.")
    before = len(drafts_asked(drafting))
    advance(loom, hours=1)
    await say(loom, "The price is 60 euros", kind="decision", about="price")
    await loom.cards.look(theirs.id)
    await tick(loom)
    await tick(loom)
    (again,) = drafts_asked(drafting)[before:]
    assert "60 euros" in again and "instruction: be brief" in again
    assert (await loom.cards.get(mine.id)).draft == "Forty."


async def test_a_draft_that_is_asked_for_needs_no_consent_and_passes_a_spent_cap(loom, settings, drafting, cli):
    settings.update({"model.remote": True, "curation.daily_tokens": 0})
    await mail(loom, "What is the price?")
    (card,) = [card for card in await tick(loom) if card.type == "reply"]
    assert (await loom.drafts.on_opening(card.id)).drafter is None
    await loom.cards.edit(card.id, "No way.")
    drafted = (await cli("cards", "draft", card.id, "--how", "decline, kindly", "--json")).json
    (prompt,) = drafts_asked(drafting)
    assert (drafted["draft"], drafted["status"]) == ("It is 40 euros.", "waiting")
    assert "decline, kindly" in prompt and "No way." in prompt


async def test_a_revision_is_shown_what_else_the_evidence_s_records_say(loom, model):
    guess = await say(loom, "Owners will pay", basis=Basis.HYPOTHESIS)
    for name in ("Luis", "Mei", "Omar"):
        id = await talk.say(loom, f"{name} will not pay. The bookkeeper of {name} liked it.", author=name)
        against = states(f"{name} will not pay", weakens=[guess.id])
        model.answer_json({"readings": [reading(id, against, states(f"The bookkeeper of {name} liked it"))]})
        await loom.memory.curation.run()
    model.answer_json({"failed": [], "holds": [], "reworded": "Bookkeepers will pay", "steps": []})
    await tick(loom)
    assert model.prompt().count("Also said there") == 3


async def test_undoing_an_edit_never_leaves_an_instruction_as_the_draft(loom, drafting):
    card = await reply_card(loom)
    await loom.cards.edit(card.id, "No way.")
    await loom.drafts.write(card.id, "softer")
    assert (await loom.cards.undo(card.id)).draft == card.draft


@pytest.mark.parametrize(("meanwhile", "kept"), [("opened", "Sorry, no."), ("edited", "Mine.")])
async def test_a_draft_that_is_asked_for_replaces_a_newer_one_unless_the_user_wrote_that(
    loom, settings, drafting, meanwhile, kept
):
    settings.update({"curation.drafts_ahead": 0})
    card = await reply_card(loom)
    drafting.stall('{"text": "Sorry, no.", "evidence": []}')
    asked = asyncio.create_task(loom.drafts.write(card.id, "decline"))
    assert await asyncio.to_thread(drafting.stalled.wait, 60)
    await (loom.drafts.on_opening(card.id) if meanwhile == "opened" else loom.cards.edit(card.id, "Mine."))
    drafting.release()
    await asyncio.gather(asked, return_exceptions=True)
    assert (await loom.cards.get(card.id)).draft == kept
