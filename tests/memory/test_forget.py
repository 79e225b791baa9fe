import json

import pytest

from loomtui.domain.claims import Quote
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.records import Layer, Voice
from loomtui.loom import Loom
from loomtui.store import audit, records
from loomtui.store.custody import Custody
from loomtui.store.listing import Filter
from tests.support.claims import heard, holding, on, say

SECRET = "The door code is zanzibarquux for the whole year"


def chat_file(folder, name="chat.jsonl"):
    rows = [{"id": "m1", "text": SECRET}, {"id": "m2", "text": "Lunch is at noon"}]
    (folder / name).write_text("\n".join(map(json.dumps, rows)))
    return folder / name


async def test_no_byte_of_a_forgotten_record_stays_in_any_file(settings, home, tmp_path):
    async with Loom.open(settings):
        pass
    Custody(settings, None, str).turn_off()  # so that remains would be visible
    async with Loom.open(settings) as loom:
        await loom.memory.intake.files([chat_file(tmp_path)])
        await say(loom, "Code zanzibarquux", Voice.OUTSIDE, sources=(Quote("r1", "code is zanzibarquux"),))
        digest = await heard(loom, "Talk of zanzibarquux", layer=Layer.SUMMARIES, kind="digest")
        await loom.store.write(records.cover, digest.record, ["r1", "r2"])
        await heard(loom, "It is zanzibarquux [r1].", kind="turn", voice=Voice.INFERENCE)
        assert any(b"zanzibarquux" in path.read_bytes() for path in home.glob("loom.db-wal"))

        done = await loom.memory.eraser.forget("r1")

        assert (len(done.records), done.claims, done.log_emptied) == (3, ["c1"], True)
        assert (home / "loom.db-wal").stat().st_size == 0
        assert await loom.memory.browse.ids(Layer.RAW, Filter()) == ["r2"]
        assert (await loom.store.read(audit.verify)).ok
    assert b"zanzibar" not in (home / "loom.db").read_bytes()


async def test_a_forgotten_record_does_not_come_back_even_from_a_copy(loom, tmp_path):
    await loom.memory.intake.files([chat_file(tmp_path)])
    await loom.memory.eraser.forget("r1")

    await loom.memory.intake.files([chat_file(tmp_path), chat_file(tmp_path, "copy.jsonl")])

    assert await loom.memory.recall.search("zanzibarquux") == []


async def test_forgetting_a_claim_revives_nothing_and_only_the_user_can_restate_it(loom):
    old = await say(loom, "Lives in Lyon", about="home", valid_from=on(1, 1))
    new = await say(loom, "Lives in Nantes", about="home")
    resting = await say(loom, "Take the west train", depends_on=(new.id,))

    await loom.memory.eraser.forget(new.id)

    marked = {
        claim.id: claim.status for claim in await loom.memory.claims.state(every_status=True) if claim.needs_review
    }
    assert marked == {old.id: "superseded", resting.id: "active"}
    with pytest.raises(NotFound):
        await loom.memory.browse.view(new.sources[0].record)
    with pytest.raises(Refused):
        await say(loom, "Lives in Nantes", Voice.INFERENCE)
    assert (await say(loom, "Lives in Nantes", about="home")).current


async def test_a_claim_with_another_source_loses_only_its_quote(loom):
    first, second = await heard(loom, "We ship in May, says Ana"), await heard(loom, "We ship in May, says Bo")
    claim = await say(loom, "Shipping in May", Voice.OUTSIDE, sources=(first, second))

    await loom.memory.eraser.forget(first.record)

    assert (await loom.memory.claims.get(claim.id)).sources == (second,)


async def test_a_source_is_previewed_and_the_backups_that_hold_it_are_named(loom, tmp_path):
    await say(loom, "Unrelated")
    earlier = await loom.copies.backup()
    loom.settings.clock.set(on(3, 3))
    await loom.memory.intake.files([chat_file(tmp_path)])
    later = await loom.copies.backup(tmp_path / "later.db")

    plan = await loom.memory.eraser.preview(str(tmp_path))
    assert (len(plan.records), plan.erased, len(await loom.memory.intake.sources())) == (2, False, 2)

    done = await loom.memory.eraser.forget(str(tmp_path))
    assert done.backups == [str(later)]
    assert earlier.exists()
    assert await holding(loom) == ["Unrelated"]
    assert await loom.memory.browse.ids(Layer.RAW, Filter()) == []
