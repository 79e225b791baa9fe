"""Lets long work pause for a keystroke, since both share one interpreter."""

import asyncio
import time

_KEYSTROKE_SECONDS = 0.06


class GivingWay:
    """Each wait ends once, so that a key that is held down cannot stop the work."""

    def __init__(self) -> None:
        self._until = 0.0
        self._one_by_one = asyncio.Lock()

    def key_pressed(self) -> None:
        self._until = time.monotonic() + _KEYSTROKE_SECONDS

    def wait_in_thread(self) -> None:
        if (left := self._until - time.monotonic()) > 0:
            time.sleep(left)

    async def wait(self) -> None:
        """Tasks that wait together go on one at a time, with a turn of the event loop between them."""
        async with self._one_by_one:
            await asyncio.sleep(max(0, self._until - time.monotonic()))
