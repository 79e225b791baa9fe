import asyncio
import sys
from datetime import timedelta

import pytest

from loomtui.domain.actions import Level
from loomtui.domain.errors import Refused
from loomtui.loom import Loom
from loomtui.settings.settings import Settings
from tests.support.loop import World, reply_card, tick, write_mail


@pytest.fixture
def world(settings, monkeypatch):
    return World.connect(settings, monkeypatch)


async def events(loom, prefix):
    return [entry.event for entry in await loom.activity.entries(event=prefix)]


async def test_what_i_wrote_is_sent_once_verified_and_written_back(loom, world):
    card = await reply_card(loom)
    await loom.cards.edit(card.id, "It is 40.")
    approved = await loom.cards.approve(card.id)
    assert approved.standing == "verified" and [mail["body"] for mail in world.sent] == ["It is 40."]
    assert any(card.id in claim.text and claim.basis == "fact" for claim in await loom.memory.claims.state())
    for again in (loom.cards.approve, loom.cards.undo):
        with pytest.raises(Refused):
            await again(card.id)
    assert len(world.sent) == 1


async def test_an_approval_is_bound_to_what_was_shown(loom, world):
    shown = await reply_card(loom)
    await loom.cards.edit(shown.id, "Something else")
    with pytest.raises(Refused, match="changed since it was shown"):
        await loom.cards.approve(shown.id, seen=shown.digest)
    assert world.sent == []


async def test_a_failure_is_never_shown_or_logged_as_done(loom, world):
    card, world.fault = await reply_card(loom), "refuse"
    failed = await loom.cards.approve(card.id)
    assert (failed.status, failed.standing) == ("failed", "failed")
    assert "refused" in failed.receipt.detail and failed.receipt.recovery
    assert [waiting.id for waiting in await tick(loom)] == [card.id]
    assert await events(loom, "action") == ["action.failed"]
    assert [claim.kind for claim in await loom.memory.claims.state()] == ["commitment"]  # The request is still open.
    world.fault = ""
    assert (await loom.cards.approve(card.id)).standing == "verified"


async def test_a_retry_reads_the_world_first(loom, world):
    card, world.fault = await reply_card(loom), "lose the answer"
    await loom.cards.approve(card.id)
    world.fault = ""
    assert (await loom.cards.approve(card.id)).standing == "verified" and len(world.sent) == 1


async def test_what_cannot_be_read_back_is_unverified_and_leaves_an_open_item(loom, world):
    card, world.fault = await reply_card(loom), "blind"
    assert (await loom.cards.approve(card.id)).standing == "unverified"
    assert "could not be verified" in (await loom.frontier.tree()).next.text


@pytest.mark.parametrize(
    ("crash", "afterwards", "standing"),
    [("die before", "", "verified"), ("die after", "", "verified"), ("die after", "blind", "unverified")],
)
async def test_after_a_kill_in_mid_action_nothing_is_lost_or_sent_twice(loom, cli, world, crash, afterwards, standing):
    card, world.fault = await reply_card(loom), crash
    await cli("cards", "approve", card.id, status=-9)
    assert (await loom.cards.get(card.id)).standing == "pending"
    world.fault = afterwards
    await tick(loom)
    await tick(loom)
    assert ((await loom.cards.get(card.id)).standing, len(world.sent)) == (standing, 1)


async def test_the_undo_window_holds_a_send_back_and_outlives_the_process(world, monkeypatch, home, gateway):
    monkeypatch.delenv("LOOMTUI_NOW")
    settings = Settings()
    settings.update({"loop.undo_seconds": 600})
    async with Loom.open(settings, gateway=gateway) as loom:
        await loom.memory.intake.files([write_mail(home / "in", settings.clock.now(), "Ready to sign?")[0]])
        (card,) = await tick(loom)
        await loom.cards.approve(card.id, wait=False)
        assert [pending.id for pending in await loom.cards.pending()] == [card.id]
        assert (await loom.cards.undo(card.id)).status == "waiting" and await loom.cards.pending() == []
        await loom.cards.approve(card.id, wait=False)
    assert world.sent == []
    settings.clock.set(settings.clock.now() + timedelta(minutes=11))
    async with Loom.open(settings, gateway=gateway) as loom:
        await tick(loom)
    assert len(world.sent) == 1


async def test_authority_lowered_before_it_goes_out_stops_it(loom, cli, world):
    card, world.fault = await reply_card(loom), "die before"
    await cli("cards", "approve", card.id, status=-9)
    world.fault = ""
    await loom.authority.set_level("mail.send", Level.OBSERVE)
    await tick(loom)
    assert world.sent == [] and (await loom.cards.get(card.id)).status == "failed"


async def test_interrupting_the_command_in_the_undo_window_takes_the_approval_back(loom, world, monkeypatch):
    card = await reply_card(loom)
    loom.settings.update({"loop.undo_seconds": 600})
    monkeypatch.delenv("LOOMTUI_NOW")
    command = (sys.executable, "-m", "loomtui", "cards", "approve", card.id)
    process = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
    assert b"Going ahead" in await process.stderr.readline()
    process.terminate()
    assert b"waits again" in (await process.communicate())[1]
    await tick(loom)
    assert world.sent == [] and (await loom.cards.get(card.id)).status == "waiting"


async def test_trusting_a_connector_more_makes_no_card_stale(loom, settings, monkeypatch):
    World.connect(settings, monkeypatch, trust="observe")
    before = await reply_card(loom)
    await loom.connectors.set_trust("post", Level.ASK)
    (after,) = await tick(loom)
    assert (before.action.kind, after.action.kind, after.stale) == ("mail.draft", "mail.send", False)
    with pytest.raises(Refused, match="changed since it was shown"):
        await loom.cards.approve(after.id, seen=before.digest)
