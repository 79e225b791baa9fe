"""Keeps keys in order when they arrive in a burst, as they do over SSH.

Textual sends a key to the focused widget at once, but runs its binding only after it has bubbled back up. In a
burst, later keys overtake it: Enter submits half a line, and letters meant for a dialog reach the pane below.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

_PATIENCE = 0.5  # for one widget, so that a stuck one cannot take the keyboard with it


class KeyQueue:
    def __init__(self, app: App[Any], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app = app
        self._deliver = deliver
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()

    def hold(self, event: events.Event) -> None:
        self._waiting.put_nowait(event)

    async def drained(self) -> None:
        await self._waiting.join()

    async def release(self) -> None:
        """Until cancelled: hand on each key once the one before has had its effect."""
        while True:
            self._app.call_later(self._deliver, await self._waiting.get())
            await self._until_handled()
            self._waiting.task_done()

    async def _until_handled(self) -> None:
        app = self._app
        await _caught_up(app)
        # A key that moves the focus or opens a screen is followed until that has settled.
        for _ in range(4):
            if not app.screen_stack:
                return
            screen, focused = app.screen, app.focused
            for node in (focused or screen).ancestors_with_self:
                await _caught_up(node)
            if app.screen_stack and (screen, focused) == (app.screen, app.focused):
                return


async def _caught_up(pump: MessagePump) -> None:
    reached = asyncio.Event()
    if pump.call_later(reached.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                await reached.wait()
