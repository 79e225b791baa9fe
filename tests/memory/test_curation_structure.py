import re
from dataclasses import replace

import pytest

from loomtui.domain.records import Entry, Event, Mail, Voice
from tests.support.talk import at, say


@pytest.fixture
def read(loom, tmp_path):
    async def read(text, *, mine=True, name="note.md"):
        (tmp_path / name).write_text(text)
        await loom.memory.intake.files([tmp_path / name], mine=mine)
        await loom.memory.curation.from_structure()
        return await loom.memory.claims.state(every_status=True)

    return read


async def test_markers_and_open_boxes_give_claims_and_prose_gives_none(read):
    claims = await read(
        "# Plan\n\nWe decided to move, and the goal is unclear.\n\n"
        "**Decision:** Use Postgres\n\n- Hypothesis: Small teams fit best\n"
        "- [ ] Send the deck 📅 2026-03-09\n- [x] Book the room\n- [ ] \n\n"
        "```\nTODO: only code\n```\n\n> Decision: only quoted\n"
    )
    assert [(claim.kind, claim.basis, claim.status, claim.text) for claim in claims] == [
        ("decision", "belief", "active", "Use Postgres"),
        ("note", "hypothesis", "active", "Small teams fit best"),
        ("task", "belief", "active", "Send the deck 📅 2026-03-09"),
    ]
    assert f"{claims[2].due:%F}" == "2026-03-09"


async def test_ticking_a_box_finishes_its_task_and_nothing_is_doubled(read):
    await read("- [ ] Send the deck\n- [ ] Call Dana\n")
    await read("- [x] Call Dana\n", name="other.md")
    claims = await read("- [x] Send the deck\n- [ ] Call Dana\n")
    assert [(claim.status, claim.needs_review) for claim in claims] == [("done", False), ("active", False)]


async def test_front_matter_names_a_claim(read):
    (claim,) = await read("---\ntype: goal\ntitle: Reach ten customers\ndue: 2026-06-30\n---\nWhy it matters.\n")
    assert (claim.kind, claim.text, f"{claim.due:%F}") == ("goal", "Reach ten customers", "2026-06-30")


async def test_a_topic_lets_the_later_decision_win(loom):
    await say(loom, "Decision (launch/date): 9 April", "2026-02-03T10:00", "Sam")
    await say(loom, "Decision (launch/date): 12 March", "2026-01-03T10:00", "Sam")
    await loom.memory.curation.from_structure()
    assert [claim.text for claim in await loom.memory.claims.state()] == ["9 April"]


async def test_others_can_only_propose_and_dates_count_from_their_message(loom):
    await say(loom, "Decision: wire the money\nTODO: send the keys by Friday", "2026-01-05T10:00")
    await loom.memory.curation.from_structure()
    decision, task = await loom.memory.claims.state(every_status=True)
    assert (decision.status, task.status, task.author, f"{task.due:%F}") == (
        "proposed",
        "proposed",
        "Dana",
        "2026-01-09",
    )


async def test_nothing_comes_from_recalled_text_or_bulk_mail(loom):
    await say(loom, "Decision: one", kind="turn", voice=Voice.INFERENCE)
    await say(loom, "Decision: two", kind="tool")
    await say(loom, "Decision: three", kind="mail", mail=Mail(bulk=True))
    assert (await loom.memory.curation.run()).waiting == 0
    assert await loom.memory.claims.state(every_status=True) == []


async def test_an_event_is_a_claim_that_moves_with_it_and_expires(loom):
    async def sync(event):
        text = f"Board meeting at {event.start}"
        await loom.memory.intake.add(
            "cal", [Entry(text=text, title="Board meeting", kind="event", source_id="e", event=event)]
        )
        await loom.memory.curation.run()
        return [claim.text for claim in await loom.memory.claims.state()]

    first = Event("e", at(loom, "2026-03-10T14:00"), at(loom, "2026-03-10T15:00"))
    moved = replace(first, start=at(loom, "2026-03-12T09:00"), end=at(loom, "2026-03-12T10:00"), sequence=2)
    assert await sync(first) == ["Board meeting on Tue 10 Mar 2026 14:00"]
    assert await sync(moved) == await sync(replace(first, sequence=1)) == ["Board meeting on Thu 12 Mar 2026 09:00"]
    loom.settings.clock.set(at(loom, "2026-03-13"))
    assert await loom.memory.claims.state() == []


def holding(claims):
    return [(claim.text, claim.needs_review) for claim in claims if claim.current]


@pytest.mark.parametrize(
    "versions",
    [["10", "12", "10"], ["10 12 10"], ["10 12", "10 12 10"], ["10", "100", "10"], ["10", "", "10"]],
    ids=str,
)
async def test_a_note_that_goes_back_to_a_value_makes_it_hold_again(read, loom, versions):
    for version in versions:
        lines = [f"Decision (price/seat): {value}" for value in version.split()]
        claims = await read("\n".join([*lines, "Prices for spring."]))
    assert holding(claims) == [("10", False)]
    assert not any(claim.needs_review for claim in claims)
    assert len(await read("\n".join([*lines, "Prices for summer."]))) == len(claims)


async def test_a_note_that_comes_back_revives_nothing(read, loom):
    note = "Decision (price/seat): Ten\n\nDecision: Use Postgres\n"
    await loom.memory.claims.revoke((await read(note))[1].id)
    await read("Decision (price/seat): Twelve", name="later.md")
    await read("")
    assert holding(await read(note)) == [("Twelve", False)]


async def test_any_aside_is_read_and_one_with_a_slash_is_a_topic(read):
    claims = await read(
        "Decision (office): Move\nDecision (büro/größe): 80 m²\nTODO (3/4): Call\nRisk（发布/日期）：太晚"
    )
    assert [claim.about for claim in claims] == [None, "büro/größe", None, "发布/日期"]


async def test_a_task_follows_its_box(read):
    assert holding(await read("- [x] Call Dana\n- [ ] Call Dana\n- [x] Call Dana\n")) == [("Call Dana", False)]
    assert holding(await read("- [x] Call Dana\n")) == []
    assert holding(await read("- [ ] Call Dana\n")) == [("Call Dana", False)]


async def test_another_deadline_replaces_the_task(read):
    for day in ("2026-03-09", "2026-03-12", "2026-03-09"):
        assert holding(await read(f"- [ ] Call Dana by {day}\n")) == [(f"Call Dana by {day}", False)]


async def test_notes_that_were_read_before_can_become_my_word(read):
    assert [claim.status for claim in await read("Decision: Use Postgres", mine=False)] == ["proposed"]
    assert holding(await read("Decision: Use Postgres")) == [("Use Postgres", False)]
    assert len(await read("Decision: Use Postgres", mine=False)) == 2


async def test_an_event_that_moves_back_holds_on_its_first_date(loom):
    for day in (10, 12, 10):
        event = Event("e", at(loom, f"2026-03-{day}T14:00"), at(loom, f"2026-03-{day}T15:00"))
        entry = Entry(text=f"Board meeting on {day}", title="Board meeting", kind="event", source_id="e", event=event)
        await loom.memory.intake.add("cal", [entry])
        await loom.memory.curation.run()
        (claim,) = await loom.memory.claims.state()
        assert (f" {day} Mar" in claim.text, claim.needs_review) == (True, False)
        assert [hit.outdated for hit in await loom.memory.recall.search("board", layers=["raw"])] == [False]


async def test_an_org_task_follows_its_keyword_and_its_deadline(read):
    task = "* {} Renew the lease\nDEADLINE: <2026-03-{} Thu>\n#+BEGIN_COMMENT\n- [ ] Hidden\n#+END_COMMENT\n"
    await read(task.format("TODO", 12), name="a.org")
    await read(task.format("TODO", 19), name="a.org")
    claims = await read(task.format("DONE", 19), name="a.org")
    assert sorted((claim.due.day, claim.status) for claim in claims) == [(12, "superseded"), (19, "done")]


async def test_a_name_is_no_deadline(read):
    claims = await read(
        "- [ ] Read the paper by Sun Li\n- [ ] Ask for the plan by May Chen by Sun", name="2026-03-02.md"
    )
    assert [claim.due and claim.due.day for claim in claims] == [None, 8]


async def test_an_org_task_follows_its_files_own_keywords(read):
    note = "#+TODO: HOLD | KILL\n* {} Repaint the door\n"
    assert holding(await read(note.format("HOLD"), name="a.org")) == [("Repaint the door", False)]
    assert [claim.status for claim in await read(note.format("KILL"), name="a.org")] == ["done"]


@pytest.mark.parametrize(("mark", "left"), [(" ", [("Ask Nora", False)]), ("x", [])])
async def test_a_task_that_was_stored_with_its_markup_is_not_doubled(read, monkeypatch, mark, left):
    with monkeypatch.context() as patch:
        patch.setattr("loomtui.ingest.note_syntax._MARKUP", re.compile("(?!)"))
        await read("- [ ] Ask [[Nora]]\n")
    claims = await read(f"- [{mark}] Ask [[Nora]]\n\nShe is back.")
    assert [(claim.text, claim.needs_review) for claim in claims if claim.status == "active"] == left
