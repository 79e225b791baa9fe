"""Each rule of privacy and authority holds for every caller, since all of them go through a run."""

from datetime import timedelta

import pytest
from mcp import Client

from loomtui.agents.mcp_server import build_server
from loomtui.connectors import kinds
from loomtui.connectors.protocol import OwnAction
from loomtui.domain.actions import Action, Level
from loomtui.domain.cards import Proposal
from loomtui.domain.errors import Refused
from loomtui.settings import bug_log
from tests.support.chat import ask, write_strategy
from tests.support.loop import World, WorldConnector, advance, mail, now, reply_card, schema_of, sent_mail, tick


@pytest.fixture
async def world(loom, settings, monkeypatch):
    await loom.authority.set_level("mail.send", Level.AUTO)
    return World.connect(settings, monkeypatch, trust="auto")


@pytest.fixture
def drafting(model):
    model.respond_with(
        lambda asked: {"text": "From the tick.", "evidence": []} if "evidence" in schema_of(asked) else None
    )
    return model


async def test_a_tick_leaves_and_never_sends_a_draft_from_chat_or_a_strategy(loom, world, drafting):
    await sent_mail(loom, "ana@example.com")
    record = await mail(loom, "The contract is attached.")
    drafting.call("draft_mail", to="ana@example.com", subject="Re", body="From chat.", reply_to=record.id)
    await ask(loom)
    write_strategy(
        loom,
        """
        def build(self, ctx): pass
        def judge(self, ctx, signals):
            action = Action("mail.send", "ana@example.com", {"to": ["ana@example.com"], "body": "Mine."}, "post")
            return [Proposal(type="reply", title="Answer", why="", action=action)]
        """,
    )
    loom.settings.update({"chat.strategy": "mine"})
    await tick(loom)
    drafts = {card.draft: card.drafter for card in await tick(loom)}
    assert drafts == {"From chat.": "strategy recall", "Mine.": "strategy"} and world.sent == []


async def test_a_first_contact_is_never_sent_unasked(loom, world, drafting):
    record = await mail(loom, "Can you confirm the price?")
    drafting.call("draft_mail", to="eve@example.org", subject="Re", body="Hello Eve.", reply_to=record.id)
    await ask(loom)
    assert {card.draft for card in await tick(loom)} == {"Hello Eve.", "From the tick."}
    async with loom.runs.start("test") as run:
        verdict = await run.desk.request(Action("mail.send", "eve@example.org", {"body": "Hi"}, "post"), why="")
    assert verdict.decision == "card" and world.sent == []


async def test_an_automatic_reply_is_audited_and_reported(loom, world, drafting):
    await sent_mail(loom, "ana@example.com")
    await mail(loom, "Can you confirm the price?")
    (card,) = (await loom.loop.tick()).sent
    assert card.standing == "verified" and [one["body"] for one in world.sent] == ["From the tick."]
    (gate,), (done,) = await loom.activity.entries(event="gate"), await loom.activity.entries(event="action")
    assert gate.event == "gate.auto" and gate.detail == done.detail and gate.id < done.id


async def test_a_level_binds_another_agent_as_it_binds_chat(loom):
    await loom.authority.set_level("tool.remember", Level.OBSERVE)
    async with Client(build_server(loom)) as client:
        assert (await client.call_tool("memory_remember", {"text": "We use Postgres"})).is_error
    assert await loom.memory.claims.state() == []

    await loom.authority.set_level("tool.remember", Level.ASK)
    with pytest.raises(Refused, match="waits for the user"):
        await loom.guest("coder").remember("We use Postgres")
    await loom.cards.approve((await loom.cards.list())[0].id)
    assert [claim.author for claim in await loom.memory.claims.state()] == ["agent:coder"]


async def test_no_reading_operation_shows_a_guest_what_is_local_only(loom):
    card = await reply_card(loom, "Can you confirm the xqprice?\n\nTODO: check the xqprice", subject="The xqoffer")
    await loom.memory.intake.set_local_only(str(loom.settings.paths.data / "inbox"), True)
    arguments = {"query": "xqprice", "task": "xqprice", "id": card.evidence[0], "start": "today", "end": "tomorrow"}
    for operation in loom.operations.for_guests():
        if operation.read_only:
            needed = {name: arguments[name] for name in operation.schema["required"]}
            try:
                result = await loom.guest("coder").call(operation.name, **needed)
            except Exception as error:
                result = error
                assert operation.name == "memory_read"
            assert "xq" not in repr(result), operation.name


async def test_a_connector_can_bring_its_own_action(loom, settings, monkeypatch):
    world = World.connect(settings, monkeypatch)
    monkeypatch.setattr(kinds, "_installed", lambda: {"world": kinds._BUILT_IN["world"]})
    monkeypatch.setattr(WorldConnector, "own_actions", [OwnAction("tracker.close", "close ticket {target} as {how}")])
    monkeypatch.setattr(WorldConnector, "actions", frozenset({"tracker.close"}))
    card = await loom.cards.propose(
        Proposal(title="Close it?", why="", action=Action("tracker.close", "T-7", {"how": "fixed"}, "post"))
    )
    assert card.will == "close ticket T-7 as fixed (through post)" and world.sent == []
    assert (await loom.cards.approve(card.id)).standing == "verified" and world.sent[0]["how"] == "fixed"
    assert "tracker.close" in [grant.kind for grant in await loom.authority.levels()]


async def test_an_approval_that_is_days_old_is_asked_about_again(loom, settings, monkeypatch):
    from loomtui.cards import rulings

    world, card = World.connect(settings, monkeypatch), await reply_card(loom)
    approval = {"choice": None, "seen": None, "window": timedelta(seconds=5), "channel": "command"}
    await loom.store.write(rulings.approve, card.id, loom.gate, **approval)  # Its process dies here.
    approved = now(loom)
    advance(loom, days=3)
    (again,) = await tick(loom)
    assert (again.id, world.sent) == (card.id, []) and f"approved this on {approved.day} Mar" in again.note
    assert (await loom.cards.approve(card.id)).standing == "verified"


async def test_a_bug_in_background_work_is_logged_without_its_message(loom, monkeypatch):
    secret = "xqsecret"

    async def broken(*arguments):
        raise KeyError(secret)

    monkeypatch.setattr(loom.memory.vectors, "fill", broken)
    await loom.loop.tick()
    problem = (await loom.loop.tick()).problems["vectors"]
    log = bug_log.log_file(loom.settings)
    assert str(log) in problem and "in broken" in log.read_text() and secret not in log.read_text()
    (check,) = [check async for check in loom.doctor.checks() if check.name == "bugs"]
    assert "1 bug" in check.detail and str(log) in check.detail
