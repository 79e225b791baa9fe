"""Reads a large file in a process of its own. A thread would share the interpreter with the screen and the store."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path

from loomtui.ingest import limits
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Problem
from loomtui.ingest.read import read

_WORTH_A_PROCESS = limits.MB  # A smaller file is read before one has started.
_AT_ONCE = 20


def read_apart(path: Path, zone: tzinfo, now: datetime) -> Found:
    """As `read`. The process ends when this is closed, or when nobody takes what it finds."""
    request = None
    # `read` names what is wrong with a file. A zone that was read from /etc/localtime cannot be handed over.
    with suppress(OSError, pickle.PicklingError):
        request = path.stat().st_size >= _WORTH_A_PROCESS and pickle.dumps((path, zone, now))
    if not request:
        yield from read(path, zone, now)
        return
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C is for the parent to handle.
    ) as reader:
        assert reader.stdin and reader.stdout
        try:
            with reader.stdin:
                reader.stdin.write(request)
            while some := pickle.load(reader.stdout):
                yield from some
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            yield Problem(str(path), "was not read to its end: its reader was killed, perhaps for lack of memory")
        finally:
            reader.kill()


def _serve() -> None:
    os.nice(19)  # The screen comes first.
    out, sys.stdout = sys.stdout.buffer, sys.stderr  # Some parsers print.
    found = read(*pickle.load(sys.stdin.buffer))
    while True:
        pickle.dump(some := list(islice(found, _AT_ONCE)), out)
        out.flush()
        if not some:
            return


if __name__ == "__main__":
    _serve()
