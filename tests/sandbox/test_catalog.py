import asyncio

import pytest

from loomtui.domain.errors import BadInput, NotFound
from loomtui.sandbox.strategies import Strategies
from tests.support.chat import ask, logs, write_build, write_strategy


async def test_a_save_is_live_and_a_broken_one_keeps_the_last_good_version(loom):
    write_build(loom, "ctx.log('one')")
    id = (await ask(loom, strategy="mine")).conversation
    write_build(loom, "ctx.log('two', len(ctx.history))")
    assert await logs(loom, await loom.chat.send(id, "Again?")) == ["two 2"]

    write_build(loom, "pass", "ctx.log(")
    reply = await loom.chat.send(id, "And now?")
    assert await logs(loom, reply) == ["two 4"]
    assert "mine.py, line 7: SyntaxError" in reply.details.warnings[0]

    restarted = Strategies(loom.settings)
    assert "'two'" in (await restarted.get("mine")).live.source
    earliest = restarted.versions("mine")[-1]
    assert "'one'" in (await restarted.get(str(earliest))).live.source
    await restarted.close()


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("pass", "needs a method build"),
        ("async def build(self, ctx): pass", "not async"),
        ("def build(self): pass", "must take (self, ctx)"),
        ("k = option(50, max=40)", "up to 40"),
        ("import numpy", "standard library"),
    ],
)
async def test_a_mistake_is_named(loom, body, said):
    write_strategy(loom, body)
    listing = await loom.strategies.get("mine")
    assert listing.live is None and said in listing.error.problem


async def test_editing_a_bundled_strategy_copies_it(loom):
    path = loom.strategies.files.editable("window")
    assert path.parent == loom.settings.paths.strategies
    assert not (await loom.strategies.get("window")).bundled


async def test_a_name_is_never_a_path(loom):
    with pytest.raises(BadInput):
        loom.strategies.files.create("../outside")
    with pytest.raises(NotFound):
        await loom.strategies.get("../strategies/window")


async def test_a_save_by_another_program_is_announced(loom):
    changes = loom.strategies.files.changes()
    heard = asyncio.ensure_future(anext(changes))
    while not heard.done():  # The watcher does not say when it is ready.
        write_build(loom, "pass")
        await asyncio.wait([heard], timeout=0.3)
    assert heard.result() == {"mine"}
    await changes.aclose()


async def test_the_commands(cli, loom):
    assert (await cli("strategy", "new", "mine", "--json")).json["hooks"] == ["build"]
    assert all(report["ok"] for report in (await cli("strategy", "check", "--json")).json)
    broken = await cli(
        "strategy", "edit", "window", "--json", env={"VISUAL": "sed -i.old s/ctx.history/nope/"}, status=1
    )
    assert (broken.json["line"], broken.json["bundled"]) == (12, False)
    compared = await cli("strategy", "compare", "mine", "documents", "--ask", "Why?")
    assert "-Answer briefly" in compared.out and "+Answer only from" in compared.out
