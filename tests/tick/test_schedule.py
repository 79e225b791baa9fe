import asyncio
import sys
from contextlib import aclosing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from loomtui.loom import Loom
from loomtui.settings.config import ConfigError
from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import watching
from loomtui.tick import loop as loop_module
from loomtui.tick.schedule import next_tick, next_time
from tests.support.loop import World, advance, mail, reply_card, say, tick

BERLIN = ZoneInfo("Europe/Berlin")


def times(cron, start, number):
    found = [datetime.fromisoformat(start).astimezone(BERLIN)]
    for _ in range(number):
        found.append(next_time(cron, found[-1]))
    return [time.isoformat(timespec="minutes")[5:] for time in found[1:]]


def test_times_are_right_across_clock_changes():
    assert times("0 8 * * *", "2026-03-28T07:00+01:00", 2) == ["03-28T08:00+01:00", "03-29T08:00+02:00"]
    assert times("30 2 * * *", "2026-03-28T12:00+01:00", 2) == ["03-29T03:00+02:00", "03-30T02:30+02:00"]
    assert times("30 2 * * *", "2026-10-24T12:00+02:00", 2) == ["10-25T02:30+02:00", "10-26T02:30+01:00"]
    assert times("30 2 * * *", "2026-10-25T02:10+01:00", 1) == ["10-26T02:30+01:00"]
    last = datetime.fromisoformat("2026-10-25T02:55+02:00").astimezone(BERLIN)
    assert next_tick(last, LoopConfig(), last).isoformat() == "2026-10-25T02:05:00+01:00"


def test_a_bad_cron_line_names_its_key(settings):
    with pytest.raises(ConfigError, match=r"loop\.morning"):
        settings.update({"loop.morning": "at eight"})


async def triggers(loom):
    return [entry.event.removeprefix("run.") for entry in await loom.activity.entries(event="run")]


async def test_after_downtime_there_is_one_catch_up_and_an_empty_brief_is_silent(loom):
    await loom.loop.run_due()
    advance(loom, days=20)
    for _ in range(2):
        await loom.loop.run_due()
    assert sorted(await triggers(loom)) == ["catch-up", "tick", "tick"]
    assert await loom.briefs.past() == []
    await reply_card(loom)
    advance(loom, hours=9)
    await loom.loop.run_due()
    (brief,) = await loom.briefs.past()
    assert brief.name == "evening" and "Contract" in brief.text


async def test_an_idle_tick_calls_no_model_and_an_idle_loop_writes_nothing(loom, model):
    await say(loom, "Win pilots", kind="goal")
    await mail(loom, "A note with no question.")
    await tick(loom)
    asked = len(model.requests)
    advance(loom, minutes=10)
    await loom.loop.run_due()
    assert asked and len(model.requests) == asked
    before = await loom.store.maintain(lambda db: db.value("SELECT total_changes()"))
    await loom.loop.run_due()
    await loom.cards.list()
    assert await loom.store.maintain(lambda db: db.value("SELECT total_changes()")) == before


async def test_one_failing_part_stops_no_other(loom, settings, model, monkeypatch):
    World.connect(settings, monkeypatch).fault = "down"
    await mail(loom, "Can you confirm?")
    model.fail(401).fail(401)
    ticked = await loom.loop.tick()
    assert {"connector post", "curation"} <= set(ticked.problems) and len(ticked.cards) == 1
    assert "connector post failed" in (await loom.loop.status()).summary(loom.settings.clock.now())


async def until(store, condition):
    async with asyncio.timeout(60):
        async for _ in store.changes():
            if await condition():
                return


async def test_one_process_leads_and_another_takes_over_when_it_is_killed(loom, settings, gateway, monkeypatch):
    monkeypatch.setattr(loop_module, "_ELECTION_SECONDS", 0.02)
    monkeypatch.setattr(loop_module, "_QUIET_SECONDS", 0.02)
    script = "import asyncio\nfrom loomtui.loom import Loom\nasync def main():\n"
    script += " async with Loom.open() as loom: await loom.loop.serve()\nasyncio.run(main())"
    leader = await asyncio.create_subprocess_exec(sys.executable, "-c", script)
    try:
        await until(loom.store, lambda: triggers(loom))
        async with Loom.open(settings, gateway=gateway) as other:
            serving = asyncio.create_task(other.runtime.loop.serve())
            await mail(loom, "Can you confirm?")
            await until(loom.store, loom.cards.list)
            assert not other.runtime.loop.leading
            leader.kill()
            await mail(loom, "And the date?", subject="Date")

            async def second_card():
                return (await loom.store.read(watching.marks)).cards == 2

            await until(loom.store, second_card)
            assert other.runtime.loop.leading and (await triggers(loom)).count("tick") == 1
            serving.cancel()
            await asyncio.gather(serving, return_exceptions=True)
    finally:
        if leader.returncode is None:
            leader.kill()
        await leader.wait()


async def test_a_job_is_a_chat_turn_on_its_schedule(loom, settings, model):
    settings.update({"loop.jobs.risks": {"cron": "30 10 * * mon", "prompt": "What is the biggest risk?"}})
    model.respond_with(lambda request: None if "response_format" in request else "The price.")
    await loom.loop.run_due()
    assert await loom.briefs.past() == []
    advance(loom, minutes=30)
    await loom.loop.run_due()
    assert [(brief.name, brief.text) for brief in await loom.briefs.past()] == [("risks", "The price.")]


async def test_a_strategy_judges_each_signal_once_and_can_only_propose(loom, settings):
    source = (
        "from loomtui.strategy import Proposal, Strategy\n\n"
        "class Watch(Strategy):\n"
        "    def build(self, ctx): pass\n"
        "    def judge(self, ctx, signals):\n"
        "        return [Proposal(title=f'{len(signals)} new', why='', evidence=(signals[0].id,))]\n"
    )
    await loom.strategies.save("watch", source)
    settings.update({"chat.strategy": "watch"})
    record = await mail(loom, "A note with no question.")
    await tick(loom)
    assert [(card.title, card.evidence) for card in await tick(loom)] == [("1 new", (record.id,))]


async def test_new_mail_gets_its_card_while_the_model_is_stuck_on_earlier_mail(loom, model):
    model.stall()
    await mail(loom, "We have moved to the second floor.")
    serving = asyncio.create_task(loom.loop.serve())
    try:
        while not model.requests:
            await asyncio.sleep(0.05)
        await mail(loom, "Can you confirm the price?", subject="Price")
        async with aclosing(loom.store.changes()) as changes:
            async for _ in changes:
                if cards := await loom.cards.list():
                    break
        assert ([card.title for card in cards], len(model.requests)) == (["Price"], 1)
    finally:
        serving.cancel()
        await asyncio.gather(serving, return_exceptions=True)
