import pytest

from loomtui.domain.records import Entry
from loomtui.store import vectors
from tests.support.talk import found, say


@pytest.fixture
def served(settings, model):
    settings.update({"embedding.name": "openai/first", "embedding.api_base": model.url})
    return model


async def stored(loom):
    return await loom.store.read(lambda db: dict(db.rows("SELECT item, vector FROM vectors")))


async def test_keywords_only_says_so(loom):
    await say(loom, "hello")
    assert await loom.memory.vectors.fill() == 0
    assert "keywords only" in await loom.memory.recall.note()


async def test_a_new_model_embeds_everything_again_and_vectors_never_mix(loom, settings, served):
    await loom.memory.intake.add("talk", [Entry(text=f"heron number {n}") for n in range(150)])
    assert await loom.memory.vectors.fill() == 150 and await loom.memory.recall.note() is None
    old = await stored(loom)

    settings.update({"embedding.name": "openai/second"})
    served.embedded.clear()
    assert await found(loom, "heron") and not served.embedded, "the old vectors cannot serve the new model's query"
    assert "keywords only" in await loom.memory.recall.note()
    assert await loom.memory.vectors.fill(limit=1) == 128
    partly = await stored(loom)
    assert len(partly) == 128 and all(old[item] != vector for item, vector in partly.items())
    assert await loom.memory.vectors.fill() == 22


async def test_a_model_that_does_not_work_costs_no_vector(loom, settings, served):
    await say(loom, "heron")
    await loom.memory.vectors.fill()
    settings.update({"embedding": {"name": str(settings.paths.data / "absent")}})
    assert await loom.memory.vectors.fill() == 0
    assert len(await stored(loom)) == 1 and "lacks" in await loom.memory.recall.note()


async def test_vectors_made_for_a_model_that_was_replaced_meanwhile_are_refused(loom, served):
    await say(loom, "heron")
    await loom.memory.vectors.fill()
    assert await loom.store.write(vectors.put, vectors.Space("other", 64, 0), [(1, bytes(64))]) is None


async def test_local_only_text_never_reaches_a_remote_embedder(loom, settings, served):
    settings.update({"embedding.remote": True})
    private = await say(loom, "my diagnosis", source="diary")
    await loom.memory.intake.set_local_only("diary", True)
    await say(loom, "the agenda")
    assert await loom.memory.vectors.fill() == 1
    assert "the agenda" in served.embedded and "my diagnosis" not in served.embedded
    assert await found(loom, "diagnosis") == [private]


async def test_forgetting_removes_the_vector(loom, served):
    id = await say(loom, "heron by the lake")
    await loom.memory.vectors.fill()
    await loom.memory.eraser.forget(id)
    assert await stored(loom) == {} and await loom.store.read(vectors.count_stored) == 0
    assert await found(loom, "heron") == []
