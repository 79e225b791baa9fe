"""Starts the forkserver and its workers with nothing of the host: no environment, no terminal, no `__main__`."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing import forkserver, get_context, util
from multiprocessing.process import BaseProcess
from pathlib import Path
from types import ModuleType

import loomtui

# What Python itself may need to start. A worker clears these too.
_KEPT = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "PATH", "TZ")
_LONGEST_FOLDER = 70  # of a socket, whose whole path may have about 100 bytes

_lock = threading.Lock()
_launched: list[subprocess.Popen[bytes]] = []  # Kept, so that `subprocess` leaves reaping them to `multiprocessing`.


def start_forkserver() -> None:
    """Get the forkserver going, without waiting for it, so that the first turn finds it warm."""
    with _bare_children():
        forkserver.ensure_running()


def start_worker(channel: socket.socket, last_words: socket.socket, memory_mb: int) -> BaseProcess:
    """Blocks until the forkserver has forked."""
    from loomtui.sandbox.worker.main import main

    process = get_context("forkserver").Process(target=main, args=(channel, last_words, memory_mb), daemon=True)
    with _bare_children():
        process.start()
    return process


@contextmanager
def _bare_children() -> Iterator[None]:
    """`multiprocessing` has no setting for either of these, so they are swapped while it starts a process.

    A child that once had the environment keeps its API keys in memory, whatever it clears later. And a worker would
    import the host's `__main__`, with all that this imports.
    """
    with _lock:
        _place_the_socket()
        forkserver.set_forkserver_preload(["loomtui.sandbox.worker.preload"])
        usual = util.spawnv_passfds, sys.modules["__main__"]
        util.spawnv_passfds, sys.modules["__main__"] = _launch, ModuleType("__main__")  # type: ignore[assignment]
        try:
            yield
        finally:
            util.spawnv_passfds, sys.modules["__main__"] = usual


def _place_the_socket() -> None:
    """The forkserver listens under $TMPDIR, in a private folder that is chosen once."""
    if len(os.fsencode(usual := tempfile.gettempdir())) > _LONGEST_FOLDER:
        tempfile.tempdir = "/tmp"
        try:
            util.get_temp_dir()
        finally:
            tempfile.tempdir = usual


def _launch(path: bytes, args: Sequence[str | bytes], passfds: Sequence[int]) -> int:
    process = subprocess.Popen(
        args,
        executable=path,
        env={name: os.environ[name] for name in _KEPT if name in os.environ},
        cwd=Path(loomtui.__file__).parent.parent,  # `python -c` imports from here, so never the user's own folder.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[descriptor for descriptor in passfds if descriptor > 2],
        start_new_session=True,
    )
    _launched.append(process)
    return process.pid
