import pytest
from hypothesis import given
from hypothesis import strategies as st

from loomtui.actions.catalog import BUILT_IN, kind_of
from loomtui.authority.decision import level_of
from loomtui.domain.actions import Action, Effect, Level
from loomtui.domain.authority import Grant
from loomtui.domain.errors import Refused
from tests.support.loop import World, mail, reply_card, say, sent_mail, tick


def sending(*to):
    return Action("mail.send", to[0], {"to": list(to), "subject": "Hello", "body": "Hi"}, "post")


DRAFT = Action("mail.draft", "ana@example.com", sending("ana@example.com").payload)


async def request(loom, action, dry=False, **more):
    async with loom.runs.start("test", dry=dry) as run:
        return await loom.runtime.gate.request(action, run=run, proposer="model", why="because", **more)


async def test_by_default_drafting_is_automatic_and_outbound_asks(loom, settings, monkeypatch):
    world = World.connect(settings, monkeypatch, trust="auto")
    assert (await request(loom, DRAFT)).receipt.outcome == "verified"
    verdict = await request(loom, sending("ana@example.com"))
    assert (verdict.decision, verdict.card.status, world.sent) == ("card", "waiting", [])
    assert (await request(loom, Action("shell.run", "ls"))).decision == "refuse"


async def test_a_level_covers_only_its_target_and_every_recipient_counts(loom, settings, monkeypatch):
    world = World.connect(settings, monkeypatch, trust="auto")
    await loom.authority.set_level("mail.send", Level.AUTO, "@example.com")
    await sent_mail(loom, "ana@example.com, eve@example.org")
    assert (await request(loom, sending("ana@example.com"))).receipt.outcome == "verified"
    smuggled = await request(loom, sending("ana@example.com", "eve@example.org"))
    assert smuggled.decision == "card" and "eve@example.org" in smuggled.card.will
    assert len(world.sent) == 1
    (ruling,) = await loom.activity.entries(event="ruling")
    assert ruling.detail["channel"] == "authority"


@pytest.mark.parametrize(("trust", "decision"), [("observe", "refuse"), ("draft", "refuse"), ("ask", "card")])
async def test_a_connector_s_trust_is_a_ceiling(loom, settings, monkeypatch, trust, decision):
    World.connect(settings, monkeypatch, trust)
    await loom.authority.set_level("mail.send", Level.AUTO)
    assert (await request(loom, sending("ana@example.com"))).decision == decision


async def test_auto_never_sends_a_bare_frame(loom, settings, monkeypatch):
    world = World.connect(settings, monkeypatch, trust="auto")
    await loom.authority.set_level("mail.send", Level.AUTO)
    assert (await reply_card(loom)).status == "waiting" and world.sent == []


async def test_a_core_change_needs_evidence_and_can_never_be_automatic(loom):
    goal = await say(loom, "Win three pilots", kind="goal")
    revoke = Action("claim.revoke", goal.id)
    assert (await request(loom, revoke)).decision == "refuse"
    assert (await request(loom, revoke, evidence=[goal.id])).card.explicit
    with pytest.raises(Refused):
        await loom.authority.set_level("claim.revoke", Level.AUTO)


async def test_a_dry_run_has_no_effects(loom):
    await mail(loom, "Can you confirm?")
    assert (await request(loom, DRAFT, dry=True)).decision == "refuse"
    ticked = await loom.loop.tick(dry=True)
    assert [proposal.type for proposal in ticked.would_make] == ["reply"]
    assert await loom.cards.list(every_status=True) == [] and not loom.settings.paths.drafts.exists()
    assert len(await tick(loom)) == 1


levels = st.sampled_from(Level)
grants = st.lists(st.builds(Grant, st.sampled_from(list(BUILT_IN)), st.sampled_from(["*", "a@b.c", "@b.c"]), levels))


@given(st.sampled_from(list(BUILT_IN)), grants, st.none() | levels)
def test_nothing_outbound_is_automatic_without_the_user_s_own_grant(kind, own, trust):
    level = level_of(Action(kind, "a@b.c"), BUILT_IN[kind].effect, own, trust)
    if BUILT_IN[kind].effect is Effect.CORE:
        assert level is Level.EXPLICIT
    elif BUILT_IN[kind].effect is Effect.OUTBOUND and level is Level.AUTO:
        assert trust in (None, Level.AUTO) and any(g.kind == kind and g.level is Level.AUTO for g in own)


async def test_a_card_shows_the_whole_payload(loom):
    action = Action("tool.fetch", "example.com", {"url": "https://example.com/" + "x" * 900, "target": "other"})
    wording = await loom.store.read(kind_of(action).wording)
    assert wording.will == "fetch an address on example.com"
    assert dict(wording.particulars)["url"] == action.payload["url"]
