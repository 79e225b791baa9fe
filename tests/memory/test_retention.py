from datetime import timedelta

import pytest

from loomtui.domain.errors import NotFound
from loomtui.store import index
from tests.support.talk import found, say, state


def wait(loom, **span):
    loom.settings.clock.set(loom.settings.clock.now() + timedelta(**span))


async def test_use_raises_an_item_through_the_tiers_and_time_lowers_it_but_never_deletes(loom):
    id, tiers = await say(loom, "The door code is 4711"), []
    for _ in range(6):
        tiers.append((await loom.memory.retention.explain(id)).tier)
        await found(loom, "door code")
        await found(loom, "door code")  # Asking again at once is no further access.
        wait(loom, hours=2)
    score = await loom.memory.retention.explain(id)
    assert (tiers[0], tiers[2], score.tier, score.accesses) == ("short", "mid", "long", 6)
    assert "recalled 6 times" in str(score)
    wait(loom, days=3000)
    assert (await loom.memory.retention.explain(id)).tier == "short"
    assert await found(loom, "door code") == [id]


async def test_pins_goals_and_open_commitments_do_not_fade(loom):
    pinned = await say(loom, "The door code is 4711")
    await loom.memory.retention.pin(pinned)
    goal, promise, done, note = [
        (await state(loom, f"Thing {n}", kind=kind)).id
        for n, kind in enumerate(("goal", "commitment", "commitment", "note"))
    ]
    await loom.memory.claims.finish(done)
    await loom.store.write(index.rebuild)
    wait(loom, days=3000)
    scores = [round((await loom.memory.retention.explain(id)).score, 2) for id in (pinned, goal, promise, done, note)]
    assert scores == [1, 1, 1, 0, 0]


async def test_retention_decides_between_equal_hits(loom):
    one, other = await say(loom, "heron", author="Ana"), await say(loom, "heron", author="Ben")
    for id in (one, other):
        await loom.memory.retention.pin(id)
        assert (await found(loom, "heron", touch=False))[0] == id
        await loom.memory.retention.pin(id, False)


async def test_pinning_nothing_is_an_error(loom):
    with pytest.raises(NotFound):
        await loom.memory.retention.pin("r99")
    assert await loom.memory.retention.pinned() == []
