import pytest

from loomtui.domain.cards import Signal
from loomtui.domain.errors import BadInput
from tests.support.chat import ask, decide, logs, note, write_build, write_strategy

LIFE = """
def setup(self, ctx): ctx.state["calls"] = ["setup"]
def replay(self, ctx, turns): ctx.state["calls"] += [turn.user.text for turn in turns]
def build(self, ctx): self.said = ctx.input.text
def after_turn(self, ctx, turn): ctx.state["calls"].append(self.said); ctx.log(*ctx.state["calls"])
def cleanup(self, ctx): ctx.state["calls"].append("cleanup")
"""


async def test_state_follows_the_branch_and_missed_turns_are_replayed(loom):
    write_strategy(loom, LIFE)
    id = (await ask(loom, "a", strategy="window")).conversation
    await loom.chat.set_strategy(id, "mine")
    await loom.chat.send(id, "b")
    await loom.chat.set_strategy(id, "window")
    await loom.chat.send(id, "c")
    await loom.chat.set_strategy(id, "mine")
    reply = await loom.chat.send(id, "d")
    assert await logs(loom, reply) == ["setup a b cleanup c d"]
    assert await logs(loom, await loom.chat.regenerate(reply.id)) == ["setup a b cleanup c d"]


async def test_options_are_checked_and_kept_for_each_conversation(loom):
    write_strategy(loom, "k = option(8, max=40)\nloud = option(False)\ndef build(self, ctx): print(self.k, self.loud)")
    id = (await loom.chat.new(strategy="mine")).id
    await loom.chat.set_options(id, {"k": "30", "loud": "on"})
    with pytest.raises(BadInput, match="up to 40"):
        await loom.chat.set_options(id, {"k": "41"})
    assert await logs(loom, await loom.chat.send(id, "Hi?")) == ["30 True"]
    assert await logs(loom, await ask(loom, strategy="mine")) == ["8 False"]


async def test_what_a_strategy_writes_is_an_inference(loom):
    mine = await decide(loom, "Launch on 9 April")
    write_build(
        loom,
        "print(ctx.memory.read(ctx.memory.propose('Launch in May', kind='decision', about='launch/date')).voice)",
        "ctx.memory.ingest('A zebra note')",
        "print(ctx.memory.read(ctx.memory.search('zebra')[0].id).voice)",
    )
    assert await logs(loom, await ask(loom, strategy="mine")) == ["inference", "inference"]
    assert (await loom.memory.claims.get(mine.id)).current


async def test_history_by_count_range_and_tokens(loom, model):
    write_build(
        loom, "h = ctx.history", "for got in h.recent(1), h.range(0, 1), h.within(16): print(*(m.text for m in got))"
    )
    id = (await ask(loom, "one", strategy="mine")).conversation
    await loom.chat.send(id, "two")
    assert await logs(loom, await loom.chat.send(id, "three")) == ["OK.", "one", "two OK."]


async def test_model_calls_are_capped_and_the_error_hook_hears(loom, model):
    loom.settings.update({"sandbox.model_calls": 2})
    write_strategy(
        loom, "def build(self, ctx):\n    while True: ctx.model.ask('Hm')\ndef on_error(self, ctx, error): print(error)"
    )
    reply = await ask(loom, strategy="mine")
    assert len(model.requests) == 3 and "2 times" in (await logs(loom, reply))[0]


async def test_a_tick_calls_on_ingest_and_judge(loom):
    write_strategy(
        loom,
        """
        def build(self, ctx): pass
        def on_ingest(self, ctx, records): ctx.state["seen"] = len(records)
        def judge(self, ctx, signals):
            return [Proposal(title=f"Saw {ctx.state['seen']}", why="test", evidence=[signals[0].id])]
        """,
    )
    loom.settings.update({"chat.strategy": "mine"})
    await loom.loop.tick()
    record = await note(loom, "An invoice came.", time=loom.settings.clock.now())
    await loom.loop.tick()
    assert [(card.title, card.evidence) for card in await loom.cards.list()] == [("Saw 1", (record,))]


async def test_in_the_loop_the_model_counts_against_the_daily_cap(loom, model):
    write_strategy(
        loom,
        """
        def build(self, ctx): pass
        def judge(self, ctx, signals): return [Proposal(title=ctx.model.ask("Name it"), why="")]
        """,
    )
    loom.settings.update({"chat.strategy": "mine"})
    model.say("An invoice")
    async with loom.runs.start("tick") as run:
        (proposal,) = await loom._hooks().judge(run, "mine", [Signal(id="r1", kind="mail", what="added", text="Pay")])
    assert (proposal.title, (await loom.memory.spending.today()).tokens) == ("An invoice", 120)
