"""The host's end of one worker. It trusts nothing that comes back."""

import asyncio
import os
import re
import signal
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, Protocol, Self, TypeVar

from loomtui.domain.errors import LoomError
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.start import start_worker
from loomtui.sandbox.worker import wire

M = TypeVar("M", wire.Loaded, wire.Done)

MAX_ASKS = 500  # in one hook
MAX_MESSAGES = 5000  # in one hook, log lines included
_START_SECONDS = 60


class Services(Protocol):
    """What the host offers a strategy."""

    def answer(self, name: str, arguments: dict[str, Any]) -> Awaitable[Any]:
        """Raises `LoomError` to refuse."""

    def log(self, text: str) -> None: ...


class _Misbehaved(Exception):
    pass


class WorkerProcess:
    confinement: wire.Confinement

    def __init__(
        self,
        process: BaseProcess,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        last_words: socket.socket,
    ) -> None:
        self._process, self._reader, self._writer, self._last_words = process, reader, writer, last_words
        self._killed = False

    @classmethod
    async def start(cls, memory_mb: int) -> Self:
        try:
            process, channel, last_words = await asyncio.to_thread(_fork, memory_mb)
        except (OSError, EOFError) as error:
            raise LoomError(f"Cannot start a worker for strategies: {error}.") from error
        worker = cls(process, *await asyncio.open_connection(sock=channel), last_words)
        try:
            ready = await asyncio.wait_for(worker._receive(), _START_SECONDS)
            assert isinstance(ready, wire.Ready)
        except BaseException as error:
            worker.kill()
            if isinstance(error, OSError | EOFError):
                raise LoomError("A worker for strategies ended as it started. Run `loomtui doctor`.") from error
            raise
        worker.confinement = ready.confinement
        return worker

    @property
    def alive(self) -> bool:
        return not self._killed and not self._reader.at_eof()

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            if self._process.is_alive():
                self._process.kill()
            self._writer.transport.abort()
            self._last_words.close()

    async def gone(self) -> None:
        await asyncio.to_thread(self._process.join, 5)

    async def exchange(
        self, request: wire.ToWorker, expect: type[M], services: Services, *, seconds: float, file: str, line: int
    ) -> M:
        """Send `request` and serve the worker until it is through. `line` is blamed if no better one is known."""
        try:
            end = await self._converse(request, services, seconds)
            if not isinstance(end, expect | wire.Failed):
                raise wire.WireError(f"{type(end).__name__} is out of turn")
        except TimeoutError:
            problem = f"it ran for more than {seconds:g} s and was stopped"
        except (OSError, EOFError):
            problem = "it crashed its worker"
        except wire.WireError as error:
            problem = f"it sent the host something unusable ({error})"
        except _Misbehaved as error:
            problem = str(error)
        except BaseException:  # Cancelled halfway: what the worker says next would be out of step.
            self.kill()
            raise
        else:
            if isinstance(end, wire.Failed):
                raise StrategyError(file, end.line or line, end.message)
            return end
        try:
            raise StrategyError(file, await self._where(file) or line, problem)
        finally:
            self.kill()

    async def _converse(self, request: wire.ToWorker, services: Services, seconds: float) -> wire.ToHost:
        outgoing: wire.ToWorker | None = request
        asks = 0
        for _ in range(MAX_MESSAGES):
            if self._killed:
                raise EOFError
            began = time.monotonic()
            if outgoing:
                self._writer.write(wire.frame(outgoing))
            async with asyncio.timeout(seconds):
                message = await self._receive()
            seconds -= time.monotonic() - began
            if isinstance(message, wire.Log):
                outgoing = None
                services.log(message.text)
            elif not isinstance(message, wire.Ask):
                return message
            elif (asks := asks + 1) > MAX_ASKS:
                raise _Misbehaved(f"it called the host more than {MAX_ASKS} times in one hook")
            else:
                outgoing = await _answer(services.answer, message)
        raise _Misbehaved(f"it flooded the host with more than {MAX_MESSAGES:,} messages")

    async def _receive(self) -> wire.ToHost:
        (size,) = wire.HEADER.unpack(await self._reader.readexactly(wire.HEADER.size))
        if size > wire.MAX_MESSAGE:
            raise wire.WireError(f"{size:,} bytes, where the limit is {wire.MAX_MESSAGE:,}")
        return wire.from_worker(await self._reader.readexactly(size))

    async def _where(self, file: str) -> int | None:
        """The strategy's line at which the worker crashed, or at which it is now."""
        if self._killed:
            return None
        # faulthandler writes a name in ASCII, so only the plain end of it is matched.
        place = re.compile(rb'File "(?:[^"\n]*/)?%s", line (\d{1,7}) ' % re.escape(file.rpartition("/")[2].encode()))
        stack = b""
        with suppress(OSError):  # A timeout is one too.
            if self._process.pid and self._process.is_alive():
                os.kill(self._process.pid, signal.SIGUSR1)
            async with asyncio.timeout(1):
                while len(stack) < 65536 and (
                    more := await asyncio.get_running_loop().sock_recv(self._last_words, 8192)
                ):
                    if found := place.search(stack := stack + more):
                        return int(found[1])
        return None


async def _answer(serve: Callable[[str, dict[str, Any]], Awaitable[Any]], ask: wire.Ask) -> wire.Answer:
    try:
        return wire.Answer(await serve(ask.name, ask.arguments))
    except LoomError as error:
        return wire.Answer(error=str(error))


def _fork(memory_mb: int) -> tuple[BaseProcess, socket.socket, socket.socket]:
    (channel, its_channel), (last_words, its_last_words) = socket.socketpair(), socket.socketpair()
    last_words.setblocking(False)
    with its_channel, its_last_words:
        return start_worker(its_channel, its_last_words, memory_mb), channel, last_words
