from loomtui.store import records
from tests.support.talk import at, found, say

TALK = ("Good morning!", "The supplier contract ends on 30 June.", "We should renew the supplier contract early.")


async def talk(loom, day, lines=TALK, **fields):
    return [await say(loom, text, f"{day}T10:0{n}", thread="ops", **fields) for n, text in enumerate(lines)]


async def digests(loom):
    await loom.memory.digests.run()
    written = await loom.store.read(records.select, "r.layer = 'summaries' ORDER BY r.id")
    return {digest.title.partition(", ")[2].partition(" (")[0]: digest for digest in written}


async def test_days_weeks_and_months_link_to_all_they_cover(loom):
    ids = [await talk(loom, day) for day in ("2026-02-10", "2026-02-11", "2026-02-24", "2026-03-02")]
    written = await digests(loom)
    assert set(written) == {"10 Feb 2026", "11 Feb 2026", "24 Feb 2026", "week of 9 Feb 2026", "February 2026"}
    for name, days in (("10 Feb 2026", 1), ("week of 9 Feb 2026", 2), ("February 2026", 3)):
        assert set(await loom.store.read(records.covered_by, written[name].id)) == set().union(*ids[:days])
    assert written["10 Feb 2026"].text == f"- Dana: {TALK[1]}\n- Dana: {TALK[2]}"
    assert await digests(loom) == written
    assert (await found(loom, "when does the supplier contract end"))[0] in set().union(*ids)
    assert len(await found(loom, "supplier", layers=["summaries"])) == 5


async def test_a_late_record_or_a_forgotten_one_has_the_digest_written_again(loom):
    ids = await talk(loom, "2026-02-10")
    await digests(loom)
    await say(loom, "Legal wants a shorter notice period.", "2026-02-10T18:00", thread="ops")
    assert "notice period" in (await digests(loom))["10 Feb 2026"].text
    await loom.memory.eraser.forget(ids[1])
    (digest,) = (await digests(loom)).values()
    assert "30 June" not in digest.text and "notice period" in digest.text
    await loom.memory.eraser.forget(digest.id)
    assert await digests(loom) == {}


async def test_retention_decides_what_is_summarised(loom):
    await talk(loom, "2025-01-10")
    lines = [f"The supplier contract has clause number {n}." for n in range(6)] + ["Ola keeps the spare key."]
    await loom.memory.retention.pin((await talk(loom, "2025-03-10", lines))[-1])
    written = await digests(loom)
    assert set(written) == {"January 2025", "10 Mar 2025"}, "what has faded gets only a month's digest"
    assert "spare key" in written["10 Mar 2025"].text


async def test_a_model_writes_it_and_a_failure_leaves_it_due(loom, model):
    await talk(loom, "2026-02-10")
    model.fail(500).answer_json({"digest": "Decision: renew before 30 June."})
    assert (await loom.memory.digests.run()).problems
    (digest,) = (await digests(loom)).values()
    assert (digest.text, digest.meta["model"]) == ("Decision: renew before 30 June.", "openai/scripted")
    await loom.memory.curation.from_structure()
    assert await loom.memory.claims.state(every_status=True) == [], "memory does not feed on itself"


async def test_a_digest_of_local_only_material_is_local_only(loom, settings, model):
    await talk(loom, "2026-02-10")
    settings.update({"model.remote": True})
    assert not (await digests(loom))["10 Feb 2026"].local_only
    await loom.memory.curation.consent(True)
    await loom.memory.intake.set_local_only("talk", True)
    assert await found(loom, "supplier", remote=True) == []
    assert (await digests(loom))["10 Feb 2026"].local_only and not model.requests
    assert await found(loom, "supplier", remote=True) == []


async def test_today_waits_until_it_is_over(loom):
    await talk(loom, "2026-03-02")
    assert await digests(loom) == {}
    loom.settings.clock.set(at(loom, "2026-03-03"))
    assert set(await digests(loom)) == {"2 Mar 2026"}
