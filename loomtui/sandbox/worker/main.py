"""A worker's life: cut loose from the host's resources, shut itself in, then run one strategy's hooks."""

import ctypes
import faulthandler
import io
import os
import signal
import socket
import sys
import threading
from multiprocessing import parent_process
from typing import Any, NoReturn

import msgspec

from loomtui.domain.text import storable
from loomtui.sandbox.worker import loading, methods, wire
from loomtui.sandbox.worker.confine import confine
from loomtui.strategy.base import HOOKS, Strategy
from loomtui.strategy.context import Context
from loomtui.strategy.host import HostError
from loomtui.strategy.values import Scene

_PR_SET_PDEATHSIG = 1


def main(channel: socket.socket, last_words: socket.socket, memory_mb: int) -> None:
    os.environ.clear()
    os.chdir("/")
    sys.argv, sys.dont_write_bytecode = [""], True
    _keep_only([channel.fileno(), last_words.fileno(), *_die_with_host()])
    # These tell the host where a crash or a hang happened, even one inside C code.
    faulthandler.enable(last_words.fileno(), all_threads=False)
    faulthandler.register(signal.SIGUSR1, last_words.fileno(), all_threads=False)
    worker = Worker(channel.fileno())
    sys.stdout = sys.stderr = _Printed(worker)
    worker.send(wire.Ready(confine(memory_mb)))
    worker.serve()
    os._exit(0)


def _die_with_host() -> list[int]:
    """See to it that even a spinning worker ends when the host does. Gives the descriptors that this needs."""
    if sys.platform == "linux":
        # The parent is the forkserver, which ends with the host once no worker holds its pipe open.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        return []
    host = parent_process()
    assert host is not None

    def wait() -> NoReturn:
        host.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
    return [host.sentinel]


def _keep_only(descriptors: list[int]) -> None:
    start = 3  # The forkserver was given /dev/null for the first three.
    for kept in [*sorted(descriptors), 4096]:
        os.closerange(start, kept)
        start = kept + 1


class Worker:
    """The worker's end of the wire. It is the SDK's `Host`."""

    def __init__(self, descriptor: int) -> None:
        self._reader = io.BufferedReader(io.FileIO(descriptor, "r", closefd=False))
        self._writer = io.BufferedWriter(io.FileIO(descriptor, "w", closefd=False))
        self._file = ""
        self._class = Strategy
        self._run: tuple[Strategy, Context] | None = None

    def serve(self) -> wire.Answer:
        """Do as the host says until it answers a question. A tool loop calls hooks while `ask` waits here."""
        while True:
            message = self._receive()
            if isinstance(message, wire.Answer):
                return message
            try:
                result = self._load(message) if isinstance(message, wire.Load) else self._invoke(message)
                sys.stdout.flush()
                self.send(result)
            except BaseException as error:
                self.send(loading.failure(error, self._file))

    def ask(self, name: str, returns: Any, /, **arguments: Any) -> Any:
        self.send(wire.Ask(name, arguments))
        answer = self.serve()
        if answer.error is not None:
            raise HostError(answer.error)
        return msgspec.convert(answer.value, returns)

    def log(self, text: str) -> None:
        self.send(wire.Log(storable(text[: wire.MAX_LOG_LINE])))

    def send(self, message: wire.ToHost) -> None:
        data = wire.frame(message)
        if len(data) > wire.MAX_MESSAGE:
            raise ValueError(f"{len(data):,} bytes is too much to send to the host; the limit is {wire.MAX_MESSAGE:,}")
        self._writer.write(data)
        self._writer.flush()

    def _receive(self) -> wire.ToWorker:
        header = self._reader.read(wire.HEADER.size)
        if len(header) < wire.HEADER.size:
            os._exit(0)
        message: wire.ToWorker = msgspec.json.decode(self._reader.read(*wire.HEADER.unpack(header)), type=wire.ToWorker)
        return message

    def _load(self, message: wire.Load) -> wire.Loaded:
        self._file = message.file
        self._class, description = loading.load(message)
        return wire.Loaded(description)

    def _invoke(self, message: wire.Invoke) -> wire.Done:
        if message.scene:
            self._begin(message.scene)
        assert self._run is not None
        strategy, ctx = self._run
        if message.hook in HOOKS:
            types, _ = wire.signature(getattr(Strategy, message.hook))
            value = getattr(strategy, message.hook)(ctx, *map(msgspec.convert, message.arguments, types))
        else:
            value = methods.call_marked(strategy, ctx, message.hook, *message.arguments)
        slots = list(ctx.slots.values()) if message.hook == "build" else []
        try:
            msgspec.json.encode(ctx.state)
        except TypeError as error:
            raise TypeError(f"ctx.state holds JSON values only ({error})") from None
        return wire.Done(value, slots, ctx.tools.chosen, ctx.state)

    def _begin(self, scene: Scene) -> None:
        self._run = None
        strategy = self._class()
        vars(strategy).update(scene.options)
        self._run = strategy, Context(self, scene)


class _Printed(io.TextIOBase):
    """Sends what a strategy prints to its log, a line at a time."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._line = ""

    def write(self, text: str) -> int:
        *lines, rest = (self._line + text).split("\n")
        self._line = rest[: wire.MAX_LOG_LINE]
        for line in lines:
            self._worker.log(line)
        return len(text)

    def flush(self) -> None:
        if self._line:
            self.write("\n")
