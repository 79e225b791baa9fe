"""What a strategy adds to a turn, how long a conversation takes to open, and how soon a save is live."""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store import messages
from tests.bench.figures import ms, show, show_ratio, timed
from tests.support.chat import decide, write_build
from tests.support.model import ScriptedModel
from tests.support.pilot import running

REPLY = "It is on **9 April** [c1], since the move in February.\n\n- The press kit is ready.\n- The site is not."


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(Paths.under(Path(home)))
        settings.update({"me.name": "Sam", "embedding.name": "none", "curation.enabled": False})
        asyncio.run(_measure(settings))


async def _measure(settings):
    async with Loom.open(settings) as loom:
        await decide(loom, "Launch on 9 April")
        await _save_to_live(loom)
        await _opening(loom)
        await _overhead(loom)


async def _conversation(loom, length):
    id = (await loom.chat.new()).id

    def fill(db):
        for depth in range(length):
            messages.add(db, id, depth, *(("user", "When do we launch?"), ("assistant", REPLY))[depth % 2])

    await loom.store.write(fill)
    return id


async def _save_to_live(loom):
    """From writing the file until a prompt has been built with it."""
    times = []
    for number in range(21):
        began = time.perf_counter()
        write_build(loom, f"ctx.slot('rules', 'Version {number}')")
        assert f"Version {number}" in (await loom.chat.preview(None, "Hi", strategy="mine")).prompt
        times.append(time.perf_counter() - began)
    slowest = max(times[1:])  # The first also starts the forkserver.
    show("save to live", ms(median(times[1:])), f"slowest of 20: {ms(slowest)}", "at most 300 ms", slowest <= 0.3)


async def _opening(loom):
    """In the real app, from choosing a conversation until its last page is laid out."""
    times = {await _conversation(loom, length): [] for length in (50, 5000)}
    async with running(loom) as app:
        pane = app.app.main.panes[0]
        await pane.ready.wait()

        async def open_one(id):
            await pane.switch_to(id)
            for view in pane.transcript.views:
                await view.drawn()
            await app.pilot.pause(0)

        for id in [*times] * 9:
            times[id].append(await timed(open_one(id)))
    short, long = map(median, times.values())
    show_ratio("opening 5,000 messages", long, short, "50 messages", 1.5)


async def _overhead(loom):
    """With 20 turns of history, less the time in recall and in the model."""
    model = ScriptedModel().start()
    loom.settings.update({"model.name": model.name, "model.api_base": model.url, "model.context_window": 8192})
    id, built, whole = await _conversation(loom, 50), [], []
    for _ in range(30):
        began = time.perf_counter()
        trace = await loom.chat.preview(id, "When do we launch?")
        built.append(time.perf_counter() - began - trace.recall_seconds)
        began = time.perf_counter()
        reply = await loom.chat.send(id, "When do we launch?")
        seconds, trace = time.perf_counter() - began, await loom.chat.trace(reply.id)
        whole.append(seconds - trace.recall_seconds - sum(call.seconds for call in trace.calls))
    model.stop()
    added, comparison = median(built), f"the whole turn, with its writes: {ms(median(whole))}"
    show("the default strategy and fitting", ms(added), comparison, "at most 20 ms", added <= 0.02)
