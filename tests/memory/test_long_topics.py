"""A topic with many values, a store that another process keeps busy, and a clock that was wrong."""

import asyncio
import json
import random
import signal
import sys
import threading
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from loomtui.domain import topics
from loomtui.domain.claims import Statement, Status
from loomtui.domain.records import Voice
from loomtui.memory import rulings, stating
from loomtui.memory.curation import structure
from loomtui.store import claims
from tests.support.claims import say


@pytest.mark.parametrize("seed", range(12))
async def test_settling_around_a_claim_gives_what_settling_its_whole_topic_gives(loom, seed):
    dice, clock = random.Random(seed), loom.settings.clock

    def step(db):
        known = claims.on_topic(db, "price")
        start = db.now + timedelta(days=dice.randint(-8, 2))
        statement = Statement(
            text=f"Price {dice.choice('ABCD')}",
            voice=dice.choice(list(Voice)),
            kind=dice.choice(["note", "decision"]),
            about="price",
            valid_from=start,
            valid_until=dice.choice([None, None, start + timedelta(days=dice.randint(1, 5))]),
            disputes=dice.choice(known).id if known and dice.random() < 0.15 else None,
        )
        stating.state(db, statement)
        stored = claims.on_topic(db, "price")
        standings = {claim.id: topics.Standing(claim.status, claim.superseded_by, claim.rivals) for claim in stored}
        assert standings == topics.settle(stored, db.now)
        if dice.random() < 0.1:
            rulings.revoke(db, dice.choice(stored).id)

    for _ in range(80):
        clock.set(clock.now() + timedelta(days=dice.random() < 0.3))
        await loom.store.write(step)


@pytest.mark.parametrize(
    ("days", "kind", "values"),
    [(1, "note", 999), (-1, "note", 999), (0, "note", 999), (1, "decision", 999), (1, "note", 2)],
)
async def test_a_topics_400th_value_costs_no_more_than_its_40th(loom, days, kind, values):
    """Counted in SQLite's own steps, which unlike time are the same on every run."""

    def steps_of_each(db):
        steps = []

        def count():
            steps[-1] += 1

        for number in range(400):
            steps.append(0)
            db.connection.set_progress_handler(count, 10)
            start = db.now + timedelta(days=number * days - 500)
            text = f"{number % values} euros"
            stating.state(db, Statement(text=text, voice=Voice.OUTSIDE, kind=kind, about="price", valid_from=start))
            db.connection.set_progress_handler(None, 10)
        return steps

    steps = await loom.store.write(steps_of_each)
    assert sum(steps[-20:]) < 1.3 * sum(steps[30:50])


async def test_many_statements_are_spread_over_several_writes(loom, tmp_path, monkeypatch):
    monkeypatch.setattr(structure, "_MOST_PER_WRITE", 4)
    lines = [json.dumps({"id": str(number), "text": f"Risk: number {number}"}) for number in range(11)]
    (tmp_path / "talk.jsonl").write_text("\n".join(lines))
    await loom.memory.intake.files([tmp_path / "talk.jsonl"])
    await loom.memory.curation.from_structure()
    assert [claim.text for claim in await loom.memory.claims.state()] == [f"number {number}" for number in range(11)]


@asynccontextmanager
async def kept_busy(loom):
    holding, release = threading.Event(), threading.Event()
    holder = asyncio.create_task(loom.store.write(lambda db: (holding.set(), release.wait(120))))
    await asyncio.to_thread(holding.wait, 60)
    try:
        yield
    finally:
        release.set()
        await holder


async def waiting_command():
    command = [sys.executable, "-m", "loomtui", "remember", "The launch is in May"]
    process = await asyncio.create_subprocess_exec(*command, stdout=-3, stderr=asyncio.subprocess.PIPE)
    assert b"Waiting for another process" in await process.stderr.readline()
    return process


async def test_a_command_says_that_it_waits_and_then_goes_on(loom):
    async with kept_busy(loom):
        process = await waiting_command()
    assert await process.wait() == 0 and len(await loom.memory.claims.state()) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_a_waiting_command_can_be_stopped(loom, number):
    async with kept_busy(loom):
        process = await waiting_command()
        process.send_signal(number)
        assert await asyncio.wait_for(process.wait(), 60) == 1
    assert b"Stopped" in await process.stderr.read() and await loom.memory.claims.state() == []


async def test_a_clock_that_was_months_ahead_leaves_no_false_mark(loom, cli):
    now = loom.settings.clock.now()
    lease = await say(loom, "The lease runs until May", valid_until=now + timedelta(days=60))
    grant = await say(loom, "The grant is approved")
    stay = await say(loom, "We stay in the old office", kind="decision", depends_on=(lease.id,))
    hire = await say(loom, "We hire two people", kind="decision", depends_on=(lease.id, grant.id))
    await loom.memory.claims.revoke(grant.id)

    ahead = {"LOOMTUI_NOW": (now + timedelta(days=200)).isoformat()}
    await cli("tick", env=ahead)
    assert stay.text in (await cli("cards", "list", env=ahead)).out
    await cli("tick")

    after = {claim.id: claim for claim in await loom.memory.claims.state()}
    assert after[lease.id].status is Status.ACTIVE and not after[stay.id].needs_review
    assert after[hire.id].review_reason == f"it rests on {grant.id}, which is revoked"
    listed = (await cli("cards", "list")).out
    assert stay.text not in listed and hire.text in listed
