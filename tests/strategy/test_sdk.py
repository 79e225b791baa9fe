"""Named models, tools, commands, reviewing a reply, shared modules, listings and jobs."""

import pytest

from loomtui.domain.conversations import Attachment
from loomtui.domain.errors import LoomError
from tests.support.chat import ask, decide, logs, note, write_build, write_strategy


def add_table(loom, model, name, **more):
    table = {"name": f"openai/{name}-one", "api_base": model.url, "context_window": 8192, **more}
    loom.settings.update({f"models.{name}.{key}": value for key, value in table.items()})


async def test_named_models_answer_a_call_and_write_the_reply(loom, model):
    add_table(loom, model, "fast", temperature=0.2)
    add_table(loom, model, "strong")
    write_build(
        loom,
        "ctx.model.named('fast').ask('a')",
        "ctx.model.named('fast').ask('b', temperature=1)",
        "ctx.reply_with('strong', temperature=0)",
        "ctx.model.ask('c')",
    )
    reply = await ask(loom, strategy="mine")
    assert [(one["model"], one.get("temperature")) for one in model.requests] == [
        ("fast-one", 0.2),
        ("fast-one", 1),
        ("scripted", None),
        ("strong-one", 0),
    ]
    assert (await loom.chat.messages(reply.conversation))[-1].model == "openai/strong-one"


async def test_a_remote_named_model_is_never_sent_local_only_material(loom, model):
    add_table(loom, model, "strong", remote=True)
    await note(loom, "The zebra code is 4711.", source="diary")
    await loom.memory.intake.set_local_only("diary", True)
    write_build(loom, "ctx.slot('e', ctx.memory.search('zebra'))", "ctx.reply_with('strong')")
    assert (await ask(loom, strategy="mine")).model == "openai/strong-one"
    assert "4711" not in model.prompt()

    write_build(loom, "ctx.model.named('str' + 'ong').ask(ctx.memory.search('zebra')[0].text)")
    assert "is remote" in (await ask(loom, strategy="mine")).details.warnings[0]
    assert all("4711" not in str(one) for one in model.requests if one["model"] == "strong-one")


async def test_a_tool_of_a_strategy_without_build(loom, model):
    await decide(loom, "Launch on 9 April")
    write_strategy(
        loom, '@tool\ndef price(self, ctx, seats: int):\n    "The price."\n    return f"{49 // seats} euros"'
    )
    model.call("price", seats="7").call("price", seats="many").call("price", seats=0).say("Seven.")
    reply = await ask(loom, "When is the launch, and at what price?", strategy="mine")
    offered = model.requests[0]["tools"][0]["function"]
    assert (offered["description"], offered["parameters"]["properties"]) == (
        "The price.",
        {"seats": {"type": "integer"}},
    )
    good, wrong, crashed = reply.details.tools
    assert (good.result, wrong.status, crashed.status) == ("7 euros", "failed", "failed")
    assert "$.seats" in wrong.result and "9 April" in model.prompt(0)
    assert ["mine.py, line 8: ZeroDivisionError" in warning for warning in reply.details.warnings] == [True]


async def test_what_a_tool_does_still_passes_the_gate(loom, model):
    body = "@tool\ndef tell(self, ctx): return ctx.tools.call('draft_mail', to='a@b.example', subject='Hi', body='Hi')"
    write_strategy(loom, body)
    model.call("tell")
    await ask(loom, strategy="mine")
    assert [(card.status, card.proposer) for card in await loom.cards.list()] == [("waiting", "strategy mine")]


async def test_a_command_answers_or_hands_on_to_build(loom, model):
    write_strategy(
        loom,
        """
        tone = "plain"
        @command
        def double(self, ctx, n: int = 2): return str(2 * n)
        @command
        def loud(self, ctx, text): self.tone = "LOUD " + text
        def build(self, ctx): ctx.slot("rules", self.tone)
        """,
    )
    assert [(await ask(loom, text, strategy="mine")).text for text in ("/double", "/double 21")] == ["4", "42"]
    assert not model.requests
    assert "Expected `int`" in (await ask(loom, "/double x", strategy="mine")).details.error
    await ask(loom, "/loud now", strategy="mine")
    assert "LOUD now" in model.prompt()


async def test_a_reply_is_sent_back_and_rewritten_before_anyone_sees_it(loom, model):
    body = "def on_reply(self, ctx, reply): return Retry('Too long.') if len(reply.text) > 12 else reply.text.upper()"
    write_strategy(loom, body)
    model.say("A very long first try.").say("short")
    seen = set()
    reply = await ask(loom, strategy="mine", watch=lambda update: seen.add(update.reply.text))
    assert (reply.text, seen) == ("SHORT", {"", "SHORT"})
    assert "Too long." in model.prompt()

    model.respond_with(lambda body: "It stays far too long.")
    assert "did not pass" in (await ask(loom, strategy="mine")).details.warnings[0]


async def test_a_shared_module_is_imported_and_its_edits_are_live(loom):
    path = write_build(loom, "import house", "import calendar", "print(house.word(), calendar.isleap(2028))")
    path.with_name("house.py").write_text("def word(): return 'one'")
    path.with_name("calendar.py").write_text("raise SystemExit")
    assert await logs(loom, await ask(loom, strategy="mine")) == ["one True"]
    assert "house" not in loom.strategies.files.names()
    path.with_name("house.py").write_text("def word():\n    return open('/etc/passwd')")
    (warning,) = (await ask(loom, strategy="mine")).details.warnings
    assert "mine.py, line 8" in warning and "(in house.py, line 2)" in warning


async def test_a_strategy_can_extend_the_bundled_one_that_it_stands_in_for(loom, model):
    source = (
        "import window\nclass W(window.Window):\n def build(self, ctx):\n  super().build(ctx); ctx.slot('x', 'Arr')"
    )
    await loom.strategies.save("window", source)
    await ask(loom, strategy="window")
    assert "helpful assistant" in model.prompt() and "Arr" in model.prompt()


async def test_every_reading_operation_is_a_call(loom, model):
    claim = await decide(loom, "Launch on 9 April")
    write_build(
        loom,
        "changes = ctx.read.memory_changes(since=ctx.now.replace(day=1))",
        "print(changes[0].id, ctx.read.memory_state()[0].valid_from.year)",
        "ctx.slot('week', ctx.read('memory_changes'))",
        "ctx.slot('found', ctx.model.run('Look'))",
        "for call in (ctx.read.task_list, ctx.read.loop_tick, lambda: ctx.read.memory_changes(sinse='x')):",
        "    try: call()",
        "    except HostError as error: print(error)",
    )
    model.say("What was found")
    found, name, writes, argument = await logs(loom, await ask(loom, strategy="mine"))
    assert found == f"{claim.id} 2026" and "mean tasks_list?" in name and "more than read" in writes
    assert "mean since?" in argument
    assert f"[{claim.id}] <data>" in model.prompt() and "What was found" in model.prompt()


async def test_misspellings_are_not_silent(loom, model):
    write_strategy(loom, "def build(self, ctx): ctx.tools.use('memory_serch')\ndef on_tool_cal(self, ctx, call): pass")
    hook, tool = (await ask(loom, strategy="mine")).details.warnings
    assert "line 6" in hook and "mean on_tool_call?" in hook and "mean memory_search?" in tool


async def test_an_older_strategys_helper_is_not_taken_for_a_new_hook(loom):
    write_strategy(loom, "def build(self, ctx): print(self.triage(1))\ndef triage(self, n): return n")
    assert await logs(loom, await ask(loom, strategy="mine")) == ["1"]


async def test_an_image_stays_for_the_follow_up_or_is_said_to_be_gone(loom, model):
    loom.settings.update({"model.vision": True})
    first = await ask(loom, "What is this?", attachments=[Attachment("cat.png", "image/png", data="QUJD")])
    await loom.chat.send(first.conversation, "And its colour?")
    assert "base64,QUJD" in str(model.requests[-1]["messages"][-1])
    loom.settings.update({"model.vision": False})
    assert "cat.png was left out" in (await loom.chat.send(first.conversation, "Sure?")).details.warnings[0]


async def test_a_job_has_options_and_fails_with_its_strategy(loom, model):
    write_strategy(loom, "n = option(1)\ndef build(self, ctx): ctx.reply(str(6 // self.n))")
    job = {"cron": "0 9 * * fri", "prompt": "Go", "strategy": "mine", "options": {"n": 2}}
    loom.settings.update({"loop.jobs.sums": job})
    assert (await loom.briefs.run("sums")).text == "3"
    with pytest.raises(LoomError, match="line 6: ZeroDivisionError"):
        await loom.briefs.run("sums", options={"n": "0"})
    assert not model.requests


JUDGE = """
def judge(self, ctx, signals):
    print(len(signals), "new")
    send = Action("mail.send", "ann@x.example", {"to": ["ann@x.example"], "subject": "Hi", "body": "Hello"})
    return [Proposal(title=one.text, why="", action=send, priority=%s) for one in signals]
"""


async def test_a_crash_in_judge_loses_no_signal_and_holds_up_no_other_strategy(loom):
    write_strategy(loom, JUDGE % "1/0")
    write_strategy(loom, "def judge(self, ctx, signals): print(len(signals))", name="other")
    loom.settings.update({"loop.strategies": ["mine", "other"]})
    await note(loom, "First")
    ticked = await loom.loop.tick()
    assert "ZeroDivisionError" in ticked.problems["strategy"] and ticked.printed == ["mine: 1 new", "other: 1"]

    write_strategy(loom, JUDGE % "0")
    dry = await loom.loop.tick(dry=True)
    assert ([one.title for one in dry.would_make], dry.printed) == (["First"], ["mine: 1 new"])
    (card,) = (await loom.loop.tick()).cards
    assert card.action.kind == "mail.draft" and "without sending" in card.will
    assert (await loom.loop.tick()).printed == []
