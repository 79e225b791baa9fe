import re
from pathlib import Path

import pytest

from tests.support.chat import ask, decide, note

GUIDE = Path(__file__).parents[2] / "docs" / "strategies.md"
EXAMPLES = {
    re.search(r"class (\w+)\(Strategy", source)[1]: source
    for source in re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)
}


@pytest.mark.parametrize("name", EXAMPLES)
async def test_each_example_runs_a_turn(loom, model, name):
    await decide(loom, "Launch on 9 April")
    await loom.strategies.save(name, EXAMPLES[name])
    reply = await ask(loom, "When do we launch?", strategy=name)
    assert (reply.strategy, reply.details.warnings, reply.text) == (name, (), "OK.")
    assert "9 April" in model.prompt()


async def test_widened_searches_with_the_models_wordings(loom, model):
    await note(loom, "The release is in spring.")
    await loom.strategies.save("widened", EXAMPLES["Widened"])
    model.answer_json({"queries": ["release"]})
    await ask(loom, "When do we launch?", strategy="widened")
    assert "spring" in model.prompt()


async def test_the_bookkeeper_makes_a_card(loom):
    await loom.strategies.save("bookkeeper", EXAMPLES["Bookkeeper"])
    loom.settings.update({"chat.strategy": "bookkeeper"})
    await loom.loop.tick()
    await note(loom, "Invoice 12", time=loom.settings.clock.now())
    await loom.loop.tick()
    assert [card.title for card in await loom.cards.list()] == ["Pay: Invoice 12"]
