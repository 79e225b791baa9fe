"""Runs the facade's calls off the message queue, so that keys keep working and a failure is one plain line."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from typing import Any

from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker

from loomtui.domain.crashes import system_failure
from loomtui.domain.errors import LoomError
from loomtui.domain.progress import Progress, Report
from loomtui.loom import Loom
from loomtui.settings.bug_log import note_bug
from loomtui.tui.internals import when_over

_CALM_SECONDS = 0.1


@dataclass
class Progressed(Message):
    work: str
    progress: Progress | None


def attempt(widget: Widget, work: Coroutine[Any, Any, object], *, only: str | None = None) -> Worker[None]:
    """Run `work` until it ends or the widget goes. With `only`, earlier work of that name is cancelled first.

    Inside it, `await widget.app.push_screen_wait(dialog)` is allowed.
    """

    async def guarded() -> None:
        try:
            await work
        except LoomError as error:
            widget.notify(str(error), severity="error", timeout=10)
        except OSError as error:
            widget.notify(system_failure(error), severity="error", timeout=10)
        except Exception as error:
            if widget.app.is_headless:
                raise  # A test must see it.
            # One failed task is no reason to take away the screen. Its message may hold private text.
            loom: Loom = vars(widget.app)["loom"]
            widget.notify(note_bug(loom.settings, "app", error), severity="error", timeout=20)

    worker: Worker[None] = widget.run_worker(guarded, group=only or "default", exclusive=bool(only))
    when_over(worker, work.close)  # in case it is cancelled before it starts
    return worker


def follow(widget: Widget, loom: Loom, reload: Callable[[], Awaitable[None]]) -> None:
    """Call `reload` now and whenever any process changes the store. It should repaint only what differs."""

    async def forever() -> None:
        complaint = None
        async with aclosing(loom.changes(jottings=False)) as changes:
            async for _ in changes:
                started = time.monotonic()
                try:
                    await reload()
                except LoomError as error:
                    if complaint != (complaint := str(error)):
                        widget.notify(complaint, severity="error")
                # During an ingest, reloading takes a fifth of the time at most.
                await asyncio.sleep(min(1.0, max(_CALM_SECONDS, 4 * (time.monotonic() - started))))

    attempt(widget, forever(), only=FOLLOWING)


# The group of workers that never end.
FOLLOWING = "following"


@contextmanager
def progress_of(widget: Widget, work: str) -> Iterator[Report]:
    """What is reported shows on the line above the hints until the block ends. Any thread may report."""

    def report(progress: Progress | None) -> None:
        widget.app.post_message(Progressed(work, progress))

    try:
        yield report
    finally:
        report(None)
