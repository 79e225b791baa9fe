import pytest

from loomtui.domain.claims import Basis, Quote, Relation, Status
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.records import Voice
from tests.support.claims import heard, holding, on, say


async def test_the_later_value_wins_whichever_arrives_first(loom):
    new = await say(loom, "Works at Birch", about="ana/employer", valid_from=on(2, 1))
    old = await say(loom, "Works at Aspen", about="Ana / Employer", valid_from=on(1, 1))

    assert (old.status, old.superseded_by) == (Status.SUPERSEDED, new.id)
    assert await holding(loom) == ["Works at Birch"]
    assert await holding(loom, as_of=on(1, 15)) == ["Works at Aspen"]


async def test_love_then_hate_leaves_the_hate(loom):
    await say(loom, "I love olives", about="olives")
    await say(loom, "I hate olives", about="olives")
    await say(loom, "I love figs", about="figs")

    assert await holding(loom) == ["I hate olives", "I love figs"]


async def test_a_future_claim_waits_for_its_date_and_one_that_ends_expires(loom):
    await say(loom, "Price is 20", about="price")
    await say(loom, "Price is 25", about="price", valid_from=on(4, 1), valid_until=on(5, 1))
    assert await holding(loom) == ["Price is 20"]

    loom.settings.clock.set(on(4, 2))
    assert await holding(loom) == ["Price is 25"]

    loom.settings.clock.set(on(5, 2))
    assert [c.status for c in await loom.memory.claims.state(every_status=True)] == ["superseded", "expired"]


async def test_the_two_clocks_are_separate(loom):
    await say(loom, "Office in Lyon", about="office", valid_from=on(1, 1))
    loom.settings.clock.set(on(3, 20))
    await say(loom, "Office in Nantes", about="office", valid_from=on(2, 1))

    assert await holding(loom, as_of=on(3, 10)) == ["Office in Nantes"]
    assert await holding(loom, known_at=on(3, 10)) == ["Office in Lyon"]


async def test_a_weaker_contradiction_is_a_dispute_that_a_ruling_ends(loom):
    mine = await say(loom, "Launch on 9 April", kind="decision", about="launch", valid_from=on(2, 3))
    theirs = await say(loom, "Launch on 2 May", Voice.OUTSIDE, kind="decision", about="launch")
    assert (theirs.status, theirs.rivals) == (Status.DISPUTED, (mine.id,))

    before = await loom.memory.claims.snapshot(theirs.id)
    await loom.memory.claims.accept(theirs.id)
    assert await holding(loom) == ["Launch on 2 May"]

    await loom.memory.claims.restore(before)
    await loom.memory.claims.revoke(mine.id)
    assert (await loom.memory.claims.get(theirs.id)).status is Status.PROPOSED


async def test_revoking_a_winner_offers_its_predecessor_without_reviving_it(loom):
    first = await say(loom, "Use Postgres", about="db", valid_from=on(1, 1))
    second = await say(loom, "Use SQLite", about="db")
    loom.settings.clock.set(on(3, 9))
    await loom.memory.claims.revoke(second.id)

    assert await holding(loom) == []
    assert await holding(loom, as_of=on(3, 5)) == ["Use SQLite"]
    assert (await loom.memory.claims.get(first.id)).needs_review

    again = await loom.memory.claims.reinstate(first.id)
    assert again.id != first.id
    assert await holding(loom) == ["Use Postgres"]


async def test_revoking_a_claim_before_its_date_leaves_the_present_one_alone(loom):
    await say(loom, "Price is 20", about="price")
    planned = await say(loom, "Price is 25", about="price", valid_from=on(4, 1))
    await loom.memory.claims.revoke(planned.id)

    loom.settings.clock.set(on(4, 2))
    assert await holding(loom) == ["Price is 20"]


async def test_a_repeat_merges_until_another_value_falls_between(loom):
    first = await say(loom, "Plan A", about="plan", valid_from=on(1, 1))
    assert (await say(loom, "plan a.", about="plan", valid_from=on(2, 20))).id == first.id

    await say(loom, "Plan B", about="plan", valid_from=on(2, 1))

    assert await holding(loom) == ["Plan A"]
    assert await holding(loom, as_of=on(2, 10)) == ["Plan B"]


async def test_a_correction_keeps_history_and_marks_what_rested_on_it(loom):
    base = await say(loom, "Budget is 5k", people=("Ana",))
    middle = await say(loom, "Hire a designer", depends_on=(base.id,))
    top = await say(loom, "Redo the site", depends_on=(middle.id,))

    fixed = await loom.memory.claims.correct(base.id, "Budget is 3k")

    view = await loom.memory.browse.view(fixed.id)
    assert [claim.text for claim in view.history] == ["Budget is 5k", "Budget is 3k"]
    assert [entity.name for entity in view.entities] == ["Ana"]
    assert {c.id for c in await loom.memory.claims.state() if c.needs_review} == {middle.id, top.id}


async def test_evidence_is_counted_while_it_stands(loom):
    guess = await say(loom, "Small teams fit best", basis=Basis.HYPOTHESIS)
    await say(loom, "Aspen signed", evidence_for=((Relation.SUPPORTS, guess.id),))
    against = await say(loom, "Birch left", evidence_for=((Relation.WEAKENS, guess.id),))
    await say(loom, "Cedar left", evidence_for=((Relation.WEAKENS, guess.id),))
    await loom.memory.claims.revoke(against.id)

    guess = await loom.memory.claims.get(guess.id)
    assert (guess.supports, guess.weakens, guess.basis) == (1, 1, Basis.HYPOTHESIS)


async def test_a_claim_is_no_stronger_than_its_source_and_takes_its_time(loom):
    quote = await heard(loom, "Decision: wire the money", time=on(2, 10))

    claim = await say(loom, "Wire the money", Voice.USER, kind="decision", sources=(quote,))

    assert (claim.voice, claim.status, claim.valid_from) == (Voice.OUTSIDE, Status.PROPOSED, on(2, 10))


async def test_reading_a_source_again_does_not_bring_back_a_revoked_claim(loom):
    quote = await heard(loom, "The venue holds 80", time=on(2, 10))
    claim = await say(loom, "The venue holds 80", Voice.OUTSIDE, sources=(quote,))
    await loom.memory.claims.revoke(claim.id)

    await say(loom, "The venue holds 80", Voice.OUTSIDE, sources=(quote,))

    assert await holding(loom) == []


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"text": "  "}, BadInput, "empty"),
        ({"text": "x" * 10_001}, BadInput, "10,000"),
        ({"text": "x", "kind": "wish"}, BadInput, "wish"),
        ({"text": "x", "valid_from": on(2, 2), "valid_until": on(2, 1)}, BadInput, "end after"),
        ({"text": "x", "depends_on": ("c99",)}, NotFound, "c99"),
        ({"text": "x", "sources": (Quote("r1", "never said"),)}, Refused, "not in r1"),
    ],
)
async def test_a_bad_statement_names_its_fault_and_stores_nothing(loom, fields, error, cause):
    await heard(loom, "hello")
    with pytest.raises(error, match=cause):
        await say(loom, **fields)
    assert await holding(loom, every_status=True) == []


async def test_people_have_aliases_and_can_be_merged(loom):
    people = loom.memory.people
    await say(loom, "Ana leads design", people=("Ana Ruiz",), valid_from=on(1, 1))
    await say(loom, "A. Ruiz is away in May", people=("A. Ruiz",))
    await people.add_alias("ana ruiz", "ana@example.com")
    with pytest.raises(BadInput, match="merge"):
        await people.add_alias("Ana Ruiz", "A. Ruiz")

    await people.merge("A. Ruiz", "ana@example.com")
    await say(loom, "She prefers mail", people=("a. ruiz",))

    view = await people.view("Ana Ruiz")
    assert len(await people.every()) == 1
    assert [claim.text for claim in view.timeline] == ["Ana leads design", "A. Ruiz is away in May", "She prefers mail"]
