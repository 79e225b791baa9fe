import dataclasses
import re
from pathlib import Path

import pytest

from loomtui import strategy
from loomtui.domain.plain import public_fields
from loomtui.strategy.base import HOOKS
from loomtui.trials.cases import read_cases
from loomtui.trials.testing import run_case
from tests.support.chat import ask, decide, note

GUIDE = Path(__file__).parents[2] / "docs" / "strategies.md"
REFERENCE = GUIDE.with_name("strategy-reference.md")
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


async def test_the_command_lists_the_week(loom):
    await decide(loom, "Launch on 9 April")
    await loom.strategies.save("deals", EXAMPLES["Deals"])
    assert "Launch on 9 April" in (await ask(loom, "/week", strategy="deals")).text


async def test_the_example_tests_pass(loom, tmp_path):
    path = tmp_path / "mine.test.toml"
    path.write_text(re.search(r"```text\n(.*?)```", GUIDE.with_name("strategy-testing.md").read_text(), re.DOTALL)[1])
    for case, name in zip(read_cases(path), ("Sales", "Deals"), strict=True):
        await loom.strategies.save(name, EXAMPLES[name])
        assert (await run_case(loom.settings, name, case)).failures == []


def test_the_reference_names_every_hook_value_and_field():
    values = [getattr(strategy, name) for name in strategy.__all__]
    fields = [field.name for value in values if dataclasses.is_dataclass(value) for field in public_fields(value)]
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", REFERENCE.read_text()))))
    assert {*strategy.__all__, *HOOKS, *fields} - documented == set()
