"""Runs the app on the terminal, and ends it cleanly when the terminal goes away."""

import gc
import sys

from loomtui.loom import Loom
from loomtui.tui.app import LoomApp
from loomtui.tui.leaving import leaving_by

_SHORT_COLLECTIONS = (5000, 3, 50)  # each a few milliseconds, well within one keystroke
# One keystroke waits for the interpreter a dozen times. Python's usual 5 ms each would show beside a busy thread.
_TURN_SECONDS = 0.001


async def run_app(loom: Loom, badge: str | None = None) -> int:
    app = LoomApp(loom, badge=badge)
    sys.setswitchinterval(_TURN_SECONDS)
    gc.set_threshold(*_SHORT_COLLECTIONS)
    gc.freeze()  # What was imported stays, so no collection during a keystroke needs to walk it.
    try:
        with leaving_by(app.exit):
            await app.run_async()
    finally:
        gc.unfreeze()
    return app.return_code or 0
