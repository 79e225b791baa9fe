"""Starts and ends runs, whatever their trigger."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from loomtui.domain.runs import Run
from loomtui.store import runs
from loomtui.store.store import Store


class Runs:
    def __init__(self, store: Store) -> None:
        self._store = store

    @asynccontextmanager
    async def start(self, trigger: str, *, actor: str = "user", dry: bool = False) -> AsyncIterator[Run]:
        """The gate lets a `dry` run read, and nothing else."""
        run = await self._store.write(runs.begin, trigger, actor, dry)
        outcome = "failed"
        try:
            yield run
            outcome = "done"
        except (asyncio.CancelledError, GeneratorExit):
            outcome = "stopped"
            raise
        finally:
            await self._store.write(runs.end, run, outcome)
