"""Keeps workers warm. A worker runs one version of one strategy for all its life."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NoReturn

from loomtui.domain.errors import LoomError, Refused
from loomtui.sandbox.process import WorkerProcess
from loomtui.sandbox.worker import wire
from loomtui.settings.settings import Settings

MAX_IDLE = 3

# The code, and whether the model is remote: a worker that has seen local-only material never serves a remote one.
# None stands for a worker that has seen nothing yet.
_Key = tuple[wire.Load, bool | None]


class _TopLevel:
    """A strategy's top level has no `ctx`, so it gets nothing from the host."""

    async def answer(self, name: str, arguments: dict[str, Any]) -> NoReturn:
        raise Refused("Only a hook can call the host.")

    def log(self, text: str) -> None:
        pass


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._idle: list[tuple[_Key, WorkerProcess]] = []
        self._all: set[WorkerProcess] = set()
        self._confinement: wire.Confinement | None = None

    async def confinement(self) -> wire.Confinement:
        if self._confinement is None:
            worker = await self._start()
            worker.kill()
            return worker.confinement
        return self._confinement

    async def describe(self, code: wire.Load) -> wire.Description:
        """Load `code` in a new worker, which then waits for its first run."""
        worker, description = await self._load(code)
        self._rest((code, None), worker)
        return description

    @asynccontextmanager
    async def lease(self, code: wire.Load, *, remote: bool) -> AsyncIterator[WorkerProcess]:
        fitting = ((code, remote), (code, None))
        if warm := next((entry for entry in self._idle if entry[0] in fitting and entry[1].alive), None):
            self._idle.remove(warm)
        worker = warm[1] if warm else (await self._load(code))[0]
        try:
            yield worker
        finally:
            self._rest(fitting[0], worker)

    async def close(self) -> None:
        workers, self._all, self._idle = self._all, set(), []
        for worker in workers:
            worker.kill()
        for worker in workers:
            await worker.gone()

    async def _start(self) -> WorkerProcess:
        worker = await WorkerProcess.start(self._settings.config.sandbox.memory_mb)
        for dead in [other for other in self._all if not other.alive]:
            dead.kill()
            self._all.remove(dead)
        self._all.add(worker)
        self._confinement = worker.confinement
        return worker

    async def _load(self, code: wire.Load) -> tuple[WorkerProcess, wire.Description]:
        worker = await self._start()
        seconds = self._settings.config.sandbox.seconds
        try:
            loaded = await worker.exchange(code, wire.Loaded, _TopLevel(), seconds=seconds, file=code.file, line=1)
        except LoomError:
            worker.kill()
            raise
        return worker, loaded.description

    def _rest(self, key: _Key, worker: WorkerProcess) -> None:
        if worker.alive:
            self._idle.append((key, worker))
        while len(self._idle) > MAX_IDLE:
            self._idle.pop(0)[1].kill()
