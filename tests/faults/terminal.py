"""A pseudo-terminal that keeps all that was sent to it, and knows whether it was left as it was found."""

import os
import re
import select
import termios
import threading

import pyte

from tests.faults.launcher import until

_MODES = re.compile(rb"\x1b\[\?([\d;]+)([hl])")
_ON_AT_FIRST = {b"7", b"25"}  # wrapping and the cursor


class Terminal:
    def __init__(self):
        self._master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (36, 130))
        self.name = os.ttyname(self.slave)
        self._found = termios.tcgetattr(self.slave)
        self._received, self._drawn = bytearray(), 0
        self._screen = pyte.Screen(130, 36)
        self._stream = pyte.ByteStream(self._screen)
        self._open, self._lock = True, threading.Lock()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    @property
    def received(self):
        with self._lock:
            while self._open and select.select([self._master], [], [], 0)[0]:
                self._received += os.read(self._master, 65536)
            return bytes(self._received)

    @property
    def text(self):
        fresh = self.received[self._drawn :]
        self._stream.feed(fresh)
        self._drawn += len(fresh)
        rows = (self._screen.buffer[y] for y in range(self._screen.lines))
        return "\n".join("".join([row[x].data for x in range(self._screen.columns)]).rstrip() for row in rows)

    @property
    def after_the_app(self):
        """What stays in view once the app's screen has gone."""
        return self.received.rpartition(b"\x1b[?1049l")[2].decode()

    def type(self, keys):
        os.write(self._master, keys.encode())

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def sees(self, *texts):
        until(lambda: all(text in self.text for text in texts), lambda: f"{texts}:\n{self.text}")

    def assert_restored(self):
        assert termios.tcgetattr(self.slave) == self._found
        received = self.received
        modes = {mode: state for group, state in _MODES.findall(received) for mode in group.split(b";")}
        assert b"1049" in modes, "the app never took the screen"
        assert {mode for mode, state in modes.items() if (state == b"h") != (mode in _ON_AT_FIRST)} == set()
        assert len(re.findall(rb"\x1b\[>\d+u", received)) <= received.count(b"\x1b[<u")  # the keyboard protocol

    def close(self):
        """As when its window is closed."""
        if self._open:
            with self._lock:
                self._open = False
            self._reader.join()
            os.close(self._master)
            os.close(self.slave)

    def _keep_reading(self):
        while self._open:
            if select.select([self._master], [], [], 0.05)[0]:
                _ = self.received
