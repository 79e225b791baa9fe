from datetime import timedelta

import pytest

from loomtui.domain.actions import Action
from loomtui.domain.cards import Proposal
from loomtui.domain.claims import Basis, Relation
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Voice
from tests.support.loop import advance, now, say, tick


async def texts(loom):
    return [claim.text for claim in await loom.memory.claims.state()]


async def dispute(loom):
    mine = await say(loom, "Launch on 9 April", kind="decision", about="launch/date")
    theirs = await say(loom, "Launch on 2 May", Voice.OUTSIDE, kind="decision", about="launch/date", author="Ana")
    return mine, theirs


async def test_a_dispute_shows_both_sides_and_the_ruling_can_be_undone(loom):
    mine, theirs = await dispute(loom)
    (card,) = await loom.cards.list()
    assert (card.type, card.explicit, card.action.target) == ("conflict", True, mine.id)
    assert [one.author for one in await loom.cards.evidence(card)] == ["Sam", "Ana"]
    with pytest.raises(BadInput, match="no choice 3"):
        await loom.cards.approve(card.id, choice=3)
    assert (await loom.cards.approve(card.id, choice=2)).receipt.outcome == "verified"
    assert await texts(loom) == [theirs.text]
    await loom.cards.undo(card.id)
    assert {claim.status for claim in await loom.memory.claims.state()} == {"disputed"}
    assert [(again.id, again.stale) for again in await loom.cards.list()] == [(card.id, False)]


async def test_a_card_closes_when_another_process_removes_its_cause(loom, cli):
    _, theirs = await dispute(loom)
    (card,) = await loom.cards.list()
    await cli("revoke", theirs.id)
    assert (await loom.cards.get(card.id)).status == "closed"


async def test_a_skip_s_reason_can_correct_a_claim(loom):
    mine, _ = await dispute(loom)
    (card,) = await loom.cards.list()
    await loom.cards.skip(card.id, "Launch on 1 June", corrects=mine.id)
    assert await texts(loom) == ["Launch on 1 June"]
    await loom.cards.undo(card.id)
    assert await texts(loom) == ["Launch on 9 April", "Launch on 2 May"]


async def test_evidence_against_a_hypothesis_is_raised_again_only_when_it_has_doubled(loom):
    hypothesis = await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)

    async def signal(text, relation=Relation.WEAKENS):
        await say(loom, text, Voice.OUTSIDE, evidence_for=((relation, hypothesis.id),))
        return await loom.cards.list()

    assert await signal("We love it", Relation.SUPPORTS) == await signal("Too dear") == []
    (card,) = await signal("No budget")
    assert [one.bearing for one in await loom.cards.evidence(card)] == [None, "weakens", "weakens", "supports"]
    await loom.cards.approve(card.id, choice=3)
    assert await signal("No time") == []
    (again,) = await signal("No need")
    edited = await loom.cards.edit(again.id, "Only funded teams fit")
    assert edited.choice == 2
    await loom.cards.approve(again.id)
    (reworded,) = [claim for claim in await loom.memory.claims.state() if claim.basis == "hypothesis"]
    assert reworded.text == "Only funded teams fit"


async def test_when_a_claim_falls_its_dependants_and_waiting_cards_need_another_look(loom):
    date = await say(loom, "Launch on 12 March", kind="decision", about="launch/date")
    task = await say(loom, "Book the venue", kind="task", depends_on=(date.id,))
    waiting = await loom.cards.propose(Proposal(title="Tell the press", why="It is soon", evidence=(date.id,)))
    advance(loom, hours=1)
    await say(loom, "Launch on 9 April", kind="decision", about="launch/date")
    assert (await loom.cards.get(waiting.id)).stale
    review = next(card for card in await loom.cards.list() if card.type == "review")
    await loom.cards.approve(review.id)
    assert not (await loom.memory.claims.get(task.id)).needs_review


async def test_a_goal_from_anyone_else_waits_for_the_user(loom):
    await say(loom, "Sell to banks", Voice.INFERENCE, kind="goal")
    (card,) = await loom.cards.list()
    assert (card.type, card.explicit, await texts(loom)) == ("proposal", True, [])
    await loom.cards.approve(card.id)
    assert await texts(loom) == ["Sell to banks"]


async def test_today_comes_first_then_what_is_late_or_near_then_goals(loom):
    goal = await say(loom, "Win three pilots", kind="goal")
    await loom.cards.propose(Proposal(title="plain", why=""))
    await loom.cards.propose(Proposal(title="for the goal", why="", evidence=(goal.id,)))
    for text, hours in (
        ("soon", 48),
        ("today", 3),
        ("late", -30),
        ("stale", -24 * 20),
        ("far", 24 * 9),
        ("ancient", -24 * 90),
    ):
        await say(loom, text, kind="commitment", due=now(loom) + timedelta(hours=hours))
    assert [(card.title, card.priority, card.type) for card in await tick(loom)] == [
        ("today", 0, "deadline"),
        ("late", 0, "overdue"),
        ("soon", 1, "deadline"),
        ("stale", 1, "overdue"),
        ("for the goal", 1, "request"),
        ("plain", 2, "request"),
    ]


async def test_a_deadline_turns_into_an_overdue_card_and_not_a_second_one(loom):
    await say(loom, "Send the deck", kind="commitment", due=now(loom) + timedelta(days=1))
    (card,) = await loom.cards.list()
    advance(loom, days=2)
    assert [(same.id, same.type) for same in await loom.cards.list()] == [(card.id, "overdue")]
    await loom.cards.skip(card.id)
    assert await tick(loom) == []


async def test_a_proposal_grants_nothing_and_cannot_hide_what_it_does(loom):
    goal = await say(loom, "Win three pilots", kind="goal")
    revoke = Action("claim.revoke", goal.id)
    with pytest.raises(Refused, match="evidence"):
        await loom.cards.propose(Proposal(title="Tidy up", why="", action=revoke, evidence=("r999",)))
    with pytest.raises(Refused, match="not a class"):
        await loom.cards.propose(Proposal(title="Tidy up", why="", action=Action("shell", "ls")))
    harmless = Proposal(title="Tidy up", why="", action=revoke, evidence=(goal.id,))
    card = await loom.cards.propose(harmless)
    assert card.explicit and "drop “Win three pilots”" in card.will
    assert (await loom.cards.propose(harmless)).id == card.id
    assert await texts(loom) == [goal.text]


async def test_a_folder_of_old_decisions_is_one_card_and_no_flood(loom, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    for number in range(12):
        (notes / f"{number}.md").write_text(f"Decision: use vendor {number}\n")
    await loom.memory.intake.files([notes])
    (group,) = await tick(loom)
    assert group.title.startswith("12 from imported notes")


async def test_odd_proposals_cannot_break_the_list(loom):
    for due in (now(loom).replace(tzinfo=None) + timedelta(days=9), now(loom).replace(year=9999, month=12, day=31)):
        await loom.cards.propose(Proposal(title=f"Due \x1b[2J{due.year}", why="", due=due, priority=99))
    with pytest.raises(BadInput):
        await loom.cards.propose(Proposal(title="Half \ud800", why=""))
    assert [(card.title, card.priority) for card in await loom.cards.list()] == [("Due 2026", 3), ("Due 9999", 3)]
