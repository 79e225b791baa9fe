from loomtui.domain.records import Entry
from loomtui.memory.recall.catalog import Catalog
from loomtui.store import records
from tests.support.loop import say


async def test_what_changes_between_the_steps_of_a_load_is_not_missed(loom):
    async def add(*texts):
        entries = [Entry(text=text, author=text, thread="t", time=loom.settings.clock.now()) for text in texts]
        return (await loom.memory.intake.add("talk", entries)).ids

    ids = await add("ana", "ben", "chen", "dana", "emil")
    stepped, whole = Catalog(), Catalog()
    assert await loom.store.read(stepped.load_some, 2)
    await loom.store.write(records.delete, [ids[0], ids[3]])
    await add("farah")
    await say(loom, "A claim sorts before all that was read")
    assert await loom.store.read(stepped.load_some, 2)
    for catalog in (stepped, whole):
        await loom.store.read(catalog.refresh)
    assert stepped.id.tolist() == whole.id.tolist() == [-1, 2, 3, 5, 6]
    assert stepped.after.tolist() == whole.after.tolist()
    assert "farah" in stepped.authors_by_word
    assert not await loom.store.read(stepped.load_some)
