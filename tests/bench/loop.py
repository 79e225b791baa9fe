"""The loop's costs in a busy store: a tick, the card list, the working context, a keystroke, and idling."""

import asyncio
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from textual.events import Key

from loomtui.domain.claims import Statement
from loomtui.domain.records import Entry, Mail, Voice
from loomtui.loom import Loom
from loomtui.memory import stating
from tests.conftest import CONFIG
from tests.support.pilot import running

MAILS, CLAIMS, CARDS = 20_000, 5_000, 60
WORDS = [f"{a}{b}" for a in ("plan", "ship", "price", "team", "pilot", "call", "deck", "bug") for b in range(250)]


async def fill(loom):
    pick, now = random.Random(1), loom.settings.clock.now()

    def mail(number):
        text = " ".join(pick.choices(WORDS, k=60)) + ("?" if number < CARDS else ".")
        headers = Mail(sender=f"p{number % 500}@example.com", to=("sam@example.com",), message_id=f"<{number}@x>")
        time = now - timedelta(minutes=26 * number)  # a year of mail, 775 of it in the last 14 days
        return Entry(text=text, kind="mail", thread=headers.message_id, time=time, title=f"Mail {number}", mail=headers)

    def state(db):
        for number in range(CLAIMS):
            kind = "goal" if number == 0 else "task" if number % 50 == 0 else "decision" if number % 10 == 0 else "note"
            stating.state(db, Statement(text=" ".join(pick.choices(WORDS, k=8)), voice=Voice.USER, kind=kind))

    await loom.memory.intake.add("mail:bench", [mail(number) for number in range(MAILS)])
    await loom.store.write(state)
    while (await loom.runtime.loop.tick()).backlog:
        pass


async def median_ms(work, times=11):
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        await work()
        taken.append((time.perf_counter() - started) * 1000)
    return statistics.median(taken)


def command_seconds(*arguments):
    """Processor time, which other load on the machine disturbs least."""

    def once():
        before = os.times()
        subprocess.run([sys.executable, "-m", "loomtui", *arguments], check=True, capture_output=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    return statistics.median(once() for _ in range(3))


async def keystrokes(loom):
    """From a key's arrival to the frame in which the next card is under the cursor."""
    taken = []
    async with running(loom) as app, asyncio.timeout(60):
        await app.sees("P2 reply")
        app.app.main.action_pane("cards")
        pane = app.app.main.active
        await app.until(lambda: pane.card)
        for _ in range(30):
            await asyncio.sleep(0.15)
            before, painted, started = pane.card.id, asyncio.Event(), time.perf_counter()
            app.app.post_message(Key("s", "s"))
            while pane.card.id == before:
                await asyncio.sleep(0.001)
            pane.call_after_refresh(painted.set)
            await painted.wait()
            taken.append((time.perf_counter() - started) * 1000)
    return statistics.median(taken), statistics.quantiles(taken, n=20)[-1]


async def idle_share(loom):
    serving = asyncio.create_task(loom.runtime.loop.serve())
    await asyncio.sleep(4)
    started = time.process_time()
    await asyncio.sleep(20)
    serving.cancel()
    await asyncio.gather(serving, return_exceptions=True)
    return (time.process_time() - started) / 20


async def measure():
    async with Loom.open() as loom:
        await fill(loom)
        runtime, query = loom.runtime, "plan7 price12 team3"
        print(f"{MAILS:,} mails, {CLAIMS:,} claims, {len(await loom.cards.list())} waiting cards; keywords only")
        print(f"idle tick        {await median_ms(runtime.loop.tick, 5):.0f} ms")
        search = await median_ms(lambda: loom.memory.recall.search(query, touch=False))
        context = await median_ms(lambda: runtime.context.build(query))
        print(f"working context  {context:.0f} ms; one search {search:.0f} ms")
        print(
            f"cards list       {command_seconds('cards', 'list'):.2f} s; --version {command_seconds('--version'):.2f} s"
        )
        print(f"idle loop        {await idle_share(loom):.2%} of a core")
        print("skip to repaint  median {:.0f} ms, p95 {:.0f} ms".format(*await keystrokes(loom)))


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text(CONFIG)
        os.environ["LOOMTUI_HOME"] = home
        asyncio.run(measure())
