"""A program on a pseudo-terminal, as a user has it: keys go in, and what comes out is timed, counted and drawn."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
import pyte

COLUMNS, ROWS = 140, 40
LOOMTUI = (sys.executable, "-m", "loomtui")
BARE_APP = (sys.executable, str(Path(__file__).with_name("bare_app.py")))
FILLED = ("  Next ", "│ Why ", "▸ goal")  # Today, a card and the claims
_PATIENCE_SECONDS = 60


def environment(home: Path) -> dict[str, str]:
    """With bytecode kept, as in an installed package."""
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return usual | {"LOOMTUI_HOME": str(home), "TERM": "xterm-256color", "COLORTERM": "truecolor"}


class Terminal:
    def __init__(self, command: tuple[str, ...], home: Path) -> None:
        self.received = 0
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._lines = [""] * ROWS
        self._undrawn: deque[tuple[float, bytes]] = deque()
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        env = environment(home)
        self.started = time.perf_counter()
        self._child = subprocess.Popen(
            command, stdin=slave, stdout=slave, stderr=slave, env=env, start_new_session=True
        )
        os.close(slave)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self._child.terminate()
        with suppress(EOFError):
            while self._child.poll() is None:
                self._read(0.05)
        self._child.wait()
        os.close(self._master)

    @property
    def lines(self) -> list[str]:
        """Only what changed is drawn again, so that watching takes little from what is watched."""
        for y in self._screen.dirty:
            row = self._screen.buffer[y]
            self._lines[y] = "".join([row[x].data for x in range(COLUMNS)])
        self._screen.dirty.clear()
        return self._lines

    @property
    def processes(self) -> list[psutil.Process]:
        first = psutil.Process(self._child.pid)
        return [first, *first.children(recursive=True)]

    def shows(self, *texts: str) -> bool:
        return all(any(text in line for line in self.lines) for text in texts)

    def send(self, keys: str) -> float:
        sent = time.perf_counter()
        os.write(self._master, keys.encode())
        return sent

    def wait(self, condition: Callable[[], object]) -> float:
        """When the output arrived that made `condition` true."""
        arrived = time.perf_counter()
        deadline = arrived + _PATIENCE_SECONDS
        while not condition():
            while not self._undrawn:
                if time.perf_counter() > deadline:
                    raise TimeoutError("\n".join(["The screen stayed like this:", *self.lines]))
                self._read(1)
            arrived = self._draw()
        return arrived

    def wait_for(self, *texts: str) -> float:
        return self.wait(lambda: self.shows(*texts))

    def watch(self, seconds: float) -> int:
        """Let time pass, and return how many bytes came."""
        before, end = self.received, time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0 or self._undrawn:
            self._draw() if self._undrawn else self._read(left)
        return self.received - before

    def settle(self) -> None:
        """Wait until a second passes in which its processes do next to nothing."""
        for _ in range(_PATIENCE_SECONDS):
            before = self.cpu_seconds()
            self.watch(1)
            if self.cpu_seconds() - before < 0.035:
                return
        raise TimeoutError("\n".join(["It never came to rest:", *self.lines]))

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self.processes)

    def _draw(self) -> float:
        arrived, data = self._undrawn.popleft()
        self._stream.feed(data)
        return arrived

    def _read(self, timeout: float) -> None:
        """A frame comes in several pieces. All are timed before any is drawn, since drawing here is slow."""
        while select.select([self._master], [], [], timeout)[0]:
            try:
                data = os.read(self._master, 65536)
            except OSError:  # Linux's way of saying that the other side is closed
                data = b""
            if not data:
                while self._undrawn:
                    self._draw()
                raise EOFError("\n".join(["It ended, with this on the screen:", *self.lines]))
            self.received += len(data)
            self._undrawn.append((time.perf_counter(), data))
            timeout = 0.002
