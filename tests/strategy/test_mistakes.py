"""A mistake is answered with what to write instead."""

import pytest

from loomtui.domain.claims import Statement
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Voice
from loomtui.trials.cases import read_cases
from tests.support.chat import ask, write_build, write_strategy


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        ("def build(self, ctx): return 'Be brief.'", "ctx.slot(name, text)"),
        ("def setup(self, ctx): return 1", "Return nothing"),
        ("@tool()\ndef price(self, ctx): pass", "line 5: TypeError: write @tool with no parentheses"),
        ("@tool(name='cost')\ndef price(self, ctx): pass", "write @tool with no parentheses"),
        ("@command('due')\ndef due(self, ctx): pass", "write @command with no parentheses"),
        ("def build(self, ctx): ctx.memory.state(kind='decisions')", "Choose from: goal, constraint, decision"),
    ],
)
async def test_a_strategys_mistake_names_its_fix(loom, body, fix):
    write_strategy(loom, body)
    assert fix in " ".join((await ask(loom, strategy="mine")).details.warnings)


@pytest.mark.parametrize(
    ("table", "valid"),
    [
        ("[[tests]]", "are: test."),
        ("[[test]]\nreply_is = 'x'", "reply_has, reply_lacks"),
        ("[[test]]\nmail = [{ sender = 'x' }]", "are: from, subject"),
        ("[[test]]\nclaims = [{ topic = 'x' }]", "are: text, kind, about."),
        ("[[test]]\nreplies = [{ call = 'x' }]", "are: tool, arguments, json."),
    ],
)
def test_an_unknown_field_in_a_test_file_names_the_valid_ones(tmp_path, table, valid):
    (path := tmp_path / "mine.test.toml").write_text(table)
    with pytest.raises(BadInput, match=valid):
        read_cases(path)


async def test_a_mistyped_command_names_the_real_ones(loom):
    write_strategy(loom, "@command\ndef due(self, ctx): return 'None.'")
    assert "no command /dew. It has: /due." in (await ask(loom, "/dew today", strategy="mine")).details.error
    assert "no command /dew. It has: none." in (await ask(loom, "/dew")).details.error
    assert not (await ask(loom, "/etc/hosts is what?", strategy="mine")).details.error
    write_build(loom, "ctx.reply(ctx.input.text)", name="own")
    assert (await ask(loom, "/dew", strategy="own")).text == "/dew"


async def test_a_command_that_crashes_is_not_sent_to_the_model(loom, model):
    write_strategy(loom, "@command\ndef due(self, ctx): return 1 / 0")
    assert "ZeroDivisionError" in (await ask(loom, "/due", strategy="mine")).details.error
    assert model.requests == []


async def test_an_unknown_kind_is_refused_unless_claims_still_have_it(loom, cli):
    assert "Choose from: goal" in (await cli("state", "--kind", "decisions", status=1)).err
    loom.settings.update({"memory.kinds": ["recipe"]})
    await loom.memory.claims.remember(Statement(text="Salt the water", voice=Voice.USER, kind="recipe"))
    loom.settings.update({"memory.kinds": None})
    assert len(await loom.memory.claims.state(kinds=["Recipe"])) == 1


async def test_each_run_of_a_job_starts_with_no_state_but_finds_what_the_last_ingested(loom):
    write_build(
        loom,
        "found = [hit for hit in ctx.memory.search('zebra') if hit.kind != 'turn']",
        "ctx.reply(f'{len(ctx.state)} {len(found)}')",
        "ctx.state['ran'] = True",
        "ctx.memory.ingest('A zebra.')",
    )
    loom.settings.update({"loop.jobs.count": {"cron": "0 9 * * mon", "prompt": "Go.", "strategy": "mine"}})
    assert [(await loom.briefs.run("count")).text for _ in range(2)] == ["0 0", "0 1"]
