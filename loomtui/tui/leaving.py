"""Ends the app in good order when it is told to stop, or when its terminal goes away."""

import asyncio
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_LOOK_SECONDS = 2


class _Screen(io.FileIO):
    """Takes what a dead terminal refuses. Textual's writing thread would die of it, and the app then wait for ever."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def leaving_by(leave: Callable[[], object]) -> Iterator[None]:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, leave)
    usual = sys.stderr
    screen = io.BufferedWriter(_Screen(usual.fileno(), "w", closefd=False))
    # Textual draws on the second of these.
    sys.stderr = sys.__stderr__ = io.TextIOWrapper(screen, usual.encoding, usual.errors, line_buffering=True)  # type: ignore[misc]
    watching = asyncio.create_task(_until_hung_up(leave))
    try:
        yield
    finally:
        watching.cancel()


async def _until_hung_up(leave: Callable[[], object]) -> None:
    """No SIGHUP comes if the shell that started the app outlives the terminal and does not pass it on."""
    while os.isatty(0):  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_SECONDS)
    leave()
