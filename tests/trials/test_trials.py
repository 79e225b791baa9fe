import pytest

from loomtui.domain.errors import BadInput
from loomtui.sandbox.files import bundled_folder
from loomtui.trials.cases import read_cases
from loomtui.trials.check import problems_of
from loomtui.trials.testing import run_case
from tests.support.chat import decide, write_build, write_strategy


async def check(loom, body):
    write_strategy(loom, body)
    return await problems_of(loom.settings, (await loom.strategies.get("mine")).usable())


@pytest.mark.parametrize(
    "hook",
    [
        "judge(self, ctx, signals)",
        "triage(self, ctx, mail, verdict)",
        "after_turn(self, ctx, turn)",
        "on_tool_call(self, ctx, call)",
        "on_reply(self, ctx, reply)",
        "replay(self, ctx, turns)",
        "on_error(self, ctx, error)",
        "cleanup(self, ctx)",
        "on_tool_cal(self, ctx, call)",
    ],
)
async def test_check_finds_a_fault_in_any_hook(loom, hook):
    (problem,) = await check(loom, f"def build(self, ctx): pass\ndef {hook}: 1 / 0")
    assert "mine.py, line 6: " in problem


async def test_check_passes_code_that_calls_a_model(loom):
    schema = {"type": "object", "properties": {"words": {"type": "array", "items": {"type": "string"}}}}
    assert await check(loom, f"def build(self, ctx): ctx.model.structured('?', {schema})['words'][0].lower()") == []
    assert await loom.chat.list() == []


@pytest.mark.parametrize("path", sorted(bundled_folder().glob("*.test.toml")), ids=lambda path: path.name)
async def test_the_bundled_strategies_pass_their_tests(settings, path):
    for case in read_cases(path):
        assert (await run_case(settings, path.name.partition(".")[0], case)).failures == []


async def test_a_new_strategys_test_passes_until_it_is_broken(loom):
    loom.strategies.files.create("mine")
    (case,) = read_cases(loom.strategies.files.tests("mine"))
    assert (await run_case(loom.settings, "mine", case)).ok
    write_build(loom, "print('here')")
    result = await run_case(loom.settings, "mine", case)
    assert "does not hold 'Launch on 9 April'" in result.failures[0] and result.printed == ["here"]


def test_a_misspelt_expectation_is_refused(tmp_path):
    (path := tmp_path / "x.test.toml").write_text('[[test]]\nname = "x"\nreply_hass = "y"')
    with pytest.raises(BadInput, match="reply_hass"):
        read_cases(path)


async def test_a_comparison_can_show_both_answers(loom, model):
    await decide(loom, "Launch on 9 April")
    model.call("memory_search", query="launch").say("On 9 April.").say("I do not know.")
    (result,) = await loom.chat.compare("recall", "window", questions=["When?"], answers=True)
    assert result.answers == ("On 9 April.", "I do not know.") and await loom.chat.list() == []
