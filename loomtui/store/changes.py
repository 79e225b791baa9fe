"""Tells watchers of commits, by this process or any other. One task asks the file, however many are watching."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from loomtui.store.errors import StoreError

_POLL_SECONDS = 0.5


class Commits(NamedTuple):
    """Numbers that move with each commit of a kind."""

    elsewhere: int
    written: int
    jotted: int


class Changes:
    def __init__(self, count: Callable[[], Awaitable[Commits]], seen: Commits) -> None:
        self._count = count
        self._seen = seen
        self._watchers: dict[asyncio.Event, bool] = {}  # and whether it hears of jottings
        self._nudged = asyncio.Event()
        self._polling: asyncio.Task[None] | None = None

    def nudge(self) -> None:
        """Look now, and not only at the next poll."""
        self._nudged.set()

    async def watch(self, jottings: bool) -> AsyncGenerator[None, None]:
        changed = asyncio.Event()
        self._watchers[changed] = jottings
        self._polling = self._polling or asyncio.create_task(self._poll())
        try:
            while True:
                changed.clear()
                yield
                await changed.wait()
        finally:
            del self._watchers[changed]
            if not self._watchers:
                self.stop()

    def stop(self) -> None:
        if self._polling:
            self._polling.cancel()
        self._polling = None

    async def _poll(self) -> None:
        while True:
            self._nudged.clear()
            before = self._seen
            with suppress(StoreError):  # Whoever reads next reports it.
                self._seen = await self._count()
            for changed, jottings in self._watchers.items():
                if self._seen != (before if jottings else before._replace(jotted=self._seen.jotted)):
                    changed.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._nudged.wait()
