"""Runs real commands in processes of their own, forked by `starter.py`."""

import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.programs import ROOT

DISK_BYTES = 12 * 2**20
PATIENCE = 60


def until(condition, what, every=0.02):
    """`what` may be a function, which is called only on failure."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what() if callable(what) else what}"
        time.sleep(every)
    return found


def alive(processes):
    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return list(filter(running, processes))


def none_left(processes):
    until(lambda: not alive(processes), lambda: f"the end of {[one.cmdline() for one in alive(processes)]}")


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def killed(self):
        return self.status == -signal.SIGKILL

    def says(self, *words):
        """It failed, with a short, plain message that has one of `words`."""
        said = self.out + self.err
        assert self.status == 1 and any(word in said for word in words), self
        assert "Traceback" not in said and "on a bug" not in said and len(self.err.splitlines()) < 12, self


class Process:
    def __init__(self, line, streams):
        self._line, self._streams = line, streams
        self._talk = line.makefile("rb", buffering=0)
        self.pid = int(self._talk.readline())
        self._ended = None

    @property
    def out(self):
        return self._read(1)

    @property
    def family(self):
        with suppress(psutil.NoSuchProcess):
            return [first := psutil.Process(self.pid), *first.children(recursive=True)]
        return []

    def signal(self, number):
        if not self._ended:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def wait(self):
        if not self._ended:
            with self._line, self._talk:
                self._ended = Ended(int(self._talk.readline()), self._read(1), self._read(2))
        return self._ended

    def _read(self, stream):
        path = Path(self._streams[stream])
        return path.read_bytes().decode() if path.is_file() else ""


class Launcher:
    """Where the system allows, its commands also have `disk`: a small file system in a mount namespace of theirs."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="faults-"))  # short, for the socket's sake
        self._numbers = itertools.count()
        self._started = []
        (disk := self._folder / "disk").mkdir()
        mount = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$0" && exec "$@"'
        mounted = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, disk]
        allowed = shutil.which("unshare") and not subprocess.run([*mounted, "true"], capture_output=True).returncode
        self.disk = disk if allowed else None
        with socket.create_server(str(self._folder / "line"), family=socket.AF_UNIX) as listener:
            command = [*(mounted if allowed else ()), sys.executable, "-m", "tests.faults.starter"]
            self._starter = subprocess.Popen(
                [*command, str(listener.fileno())], cwd=ROOT, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]
            )
        self.run("--version")

    def reach(self, path):
        """How the test itself gets at a file on `disk`."""
        return Path(f"/proc/{self._starter.pid}/root{path}")

    def start(self, *arguments, input="", env=None, terminal=None, stdout=None, **faults):
        """`faults` are the keywords of `starter.become`."""
        number = next(self._numbers)
        streams = [terminal or str(self._folder / f"{number}.{stream}") for stream in range(3)]
        for path, content in zip(streams, (input, "", ""), strict=True) if not terminal else ():
            Path(path).write_text(content)
        streams[1] = stdout or streams[1]
        # readline exports the size of pytest's own terminal, which would overrule that of the test's.
        usual = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        order = {"arguments": [*map(str, arguments)], "environment": usual | (env or {}), "streams": streams}
        line = socket.socket(socket.AF_UNIX)
        line.settimeout(PATIENCE)
        line.connect(str(self._folder / "line"))
        line.sendall(json.dumps(order | faults).encode() + b"\n")
        self._started.append(process := Process(line, streams))
        return process

    def run(self, *arguments, status=0, **more):
        ended = self.start(*arguments, **more).wait()
        assert status is None or ended.status == status, (arguments, ended)
        return ended

    def end_all(self):
        while self._started:
            (process := self._started.pop()).signal(signal.SIGKILL)
            process.wait()

    def close(self):
        self._starter.communicate()
        shutil.rmtree(self._folder)
