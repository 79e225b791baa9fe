"""The built-in reader as a whole: its queue, its weights, and decisions that later mail overturns."""

import pytest

from loomtui.memory.reading import classifier
from loomtui.store import readings
from tests.support.chat import ask
from tests.support.embedding import use_local_model
from tests.support.loop import advance, mail, say, sent_mail, tick

MOVED = "The stocktake has been moved to 21 April."


def test_the_weights_are_small():
    assert sum(path.stat().st_size for path in classifier.FOLDER.iterdir()) < 3_000_000


async def test_recent_mail_is_all_read_and_older_mail_newest_first(loom):
    ids = [(await mail(loom, f"Note {days}.", days_ago=days)).id for days in (300, 1, 100, 20, 200)]
    assert (await loom.memory.reader.run(older=1)).waiting == 2
    assert set(await loom.store.read(readings.many, ids)) == set(ids[1:4])


@pytest.mark.parametrize("embedded", [False, True])
async def test_a_decision_in_my_own_prose_is_flagged_by_later_mail(loom, embedded):
    if embedded:
        await use_local_model(loom)
    await sent_mail(loom, "ana@example.com", "We decided to do the stocktake on 7 April.", days_ago=9)
    await mail(loom, "The printer demo has been cancelled.", days_ago=3, subject="Printer", sender="bo@example.com")
    changed = await mail(loom, MOVED, days_ago=2, subject="Dates")
    (card,) = await tick(loom)
    (claim,) = await loom.memory.claims.state()
    assert (claim.kind, claim.basis, claim.needs_review) == ("decision", "inference", True)
    assert (claim.doubt.record, claim.doubt.quote, card.type) == (changed.id, MOVED, "change")

    parts = {part.name: part for part in (await loom.resume.build()).parts if part.lines}
    assert MOVED in parts["doubts"].lines[0].text and "holds" not in parts
    assert MOVED in (await loom.context.build("stocktake", 2000)).text.split(f"[{claim.id}]")[1].split("\n")[0]


async def test_every_decision_in_a_long_note_is_kept(loom, tmp_path):
    matters = ["paint the hall", "sell the van", "hire a cook", "close the annex", "drop the lunch menu", "buy a till"]
    (note := tmp_path / "2026-03-01 meeting.md").write_text(" ".join(f"We decided to {one}." for one in matters))
    await loom.memory.intake.files([note], mine=True)
    await loom.memory.reader.run()
    assert len(await loom.memory.claims.state()) == len(matters)


async def test_a_new_date_puts_no_budget_in_doubt(loom):
    await say(loom, "Spend at most 8,000 euros before the stocktake", kind="constraint")
    advance(loom, days=1)
    await mail(loom, MOVED, subject="Stocktake")
    assert await tick(loom) == []


async def doubted(loom):
    claim = await say(loom, "Do the stocktake on 7 April", kind="decision")
    advance(loom, days=1)
    await mail(loom, MOVED)
    (card,) = await tick(loom)
    return claim, card


async def test_accepting_the_change_supersedes_the_claim_and_can_be_undone(loom):
    claim, card = await doubted(loom)
    assert (await loom.cards.approve(card.id, choice=1)).standing == "verified"
    (new,) = await loom.memory.claims.state()
    assert new.text == f"Ana Ruiz: {MOVED}" and card.evidence[1] in [quote.record for quote in new.sources]
    assert await tick(loom) == []
    await loom.cards.undo(card.id)
    assert [(one.id, one.doubt.quote) for one in await loom.memory.claims.state()] == [(claim.id, MOVED)]


async def test_keeping_the_claim_lifts_the_doubt_for_good(loom):
    _, card = await doubted(loom)
    await loom.cards.approve(card.id, choice=2)
    assert await tick(loom) == [] and not (await loom.memory.claims.state())[0].needs_review


async def test_mail_from_before_a_decision_does_not_overturn_it(loom):
    await mail(loom, MOVED, days_ago=2)
    await say(loom, "Do the stocktake on 7 April", kind="decision")
    assert await tick(loom) == []


async def test_a_doubt_from_a_local_only_source_makes_its_claim_local_only(loom):
    claim, _ = await doubted(loom)
    await loom.memory.intake.files([loom.settings.paths.data / "inbox"], local_only=True)
    assert (await loom.memory.claims.get(claim.id)).local_only
    assert await loom.guest("agent").cards() == []


async def test_a_task_about_what_changed_is_named_and_then_reviewed(loom):
    counters = await say(loom, "Hire two counters for the stocktake on 7 April", kind="task")
    await say(loom, "Pay the rent on 7 April", kind="task")
    _, card = await doubted(loom)
    assert counters.text in card.why and "rent" not in card.why
    await loom.cards.approve(card.id, choice=1)
    assert [claim.id for claim in await loom.memory.claims.state() if claim.needs_review] == [counters.id]


async def test_an_answer_with_no_model_quotes_what_may_have_changed(loom):
    await doubted(loom)
    assert MOVED in (await ask(loom, "When do we do the stocktake?")).text


async def test_a_notes_heading_is_no_decision(loom, tmp_path):
    await use_local_model(loom)
    (note := tmp_path / "2026-03-01 wedding.md").write_text("# Whitcombe wedding\n\nWe decided to serve the lamb.\n")
    await loom.memory.intake.files([note], mine=True)
    await loom.memory.reader.run()
    assert [claim.text for claim in await loom.memory.claims.state()] == ["We decided to serve the lamb."]


async def test_a_short_invitation_from_a_new_address_is_no_bulk_mail(loom):
    await use_local_model(loom)
    words = "Fancy lunch at the Anchor this Thursday? Haven't seen you in ages."
    await mail(loom, words, subject="Lunch Thursday?", sender="Sue Danby <sue@danbyflowers.example>")
    assert [card.type for card in await tick(loom)] == ["reply"]
