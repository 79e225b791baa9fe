"""Drives the real app without a terminal."""

import asyncio
import os
from contextlib import asynccontextmanager

from textual.events import Key, Paste

from loomtui.tui.app import LoomApp
from loomtui.tui.widgets.work import FOLLOWING

NARROW, WIDE = (80, 24), (140, 40)
PATIENCE = float(os.environ.get("LOOMTUI_TEST_PATIENCE", 45))  # seconds; lower it to see a failure sooner


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def text(self):
        """What is on the screen."""
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.app.key_queue.drained()

    async def burst(self, *keys):
        """All at once, as they come over a slow link."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))
        await self.pilot.pause(0)
        await self.app.key_queue.drained()

    async def type(self, text):
        """As one paste, which is much quicker than a key at a time."""
        self.app.post_message(Paste(text))
        await self.pilot.pause(0)
        await self.app.key_queue.drained()

    async def until(self, condition, what="the condition"):
        """Let the app run until `condition()` holds."""
        try:
            async with asyncio.timeout(PATIENCE):
                while not condition():
                    assert self.app.is_running, "the app has stopped"
                    await self.pilot.pause(0.02)
        except TimeoutError:
            raise AssertionError(f"Waited in vain for {what}:\n{self.text}") from None

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts), repr(texts))

    async def settled(self):
        """Until the panes' work is over and the screen has stopped changing."""

        def busy(worker):
            return worker.group not in (FOLLOWING, "loop") and self.app.main in worker.node.ancestors_with_self

        shown = None
        while shown != (shown := self.text):
            await self.until(lambda: not any(map(busy, self.app.workers)))
            await self.pilot.pause(0.1)

    async def no_longer_sees(self, text):
        await self.until(lambda: text not in self.text, f"{text!r} to go")


@asynccontextmanager
async def running(loom, size=WIDE, *, run_loop=False, badge=None):
    """`async with running(loom) as app: await app.press("2"); await app.sees("Cards")`."""
    async with LoomApp(loom, run_loop=run_loop, badge=badge).run_test(size=size, notifications=True) as pilot:
        yield Driver(pilot)
