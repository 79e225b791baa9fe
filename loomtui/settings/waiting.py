"""Waits for what may never answer, without keeping the user from stopping the program."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

SPEAK_AFTER = 2.0  # seconds for which a wait needs no explanation


def start_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """A daemon thread, so that a call which never returns cannot hold up the exit."""
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Unlike `asyncio.to_thread`, a silent server can neither fill the shared pool nor hold up quitting."""
    return await asyncio.wrap_future(start_thread(function, *args, **kwargs))


@contextmanager
def announced(line: str) -> Iterator[None]:
    """Around a long wait that blocks the main thread, as while the store opens. It says why, and lets signals in.

    The event loop's own handlers cannot run meanwhile. On any other thread this does nothing.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in numbers if callable(signal.getsignal(number))}
    for number in handlers:
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
