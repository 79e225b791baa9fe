"""Runs the app on the terminal, and ends it cleanly when the terminal goes away."""

import gc

from loomtui.loom import Loom
from loomtui.tui.app import LoomApp
from loomtui.tui.leaving import leaving_by

_SHORT_COLLECTIONS = (5000, 3, 50)  # each a few milliseconds, well within one keystroke


async def run_app(loom: Loom, badge: str | None = None) -> int:
    app = LoomApp(loom, badge=badge)
    gc.set_threshold(*_SHORT_COLLECTIONS)
    gc.freeze()  # What was imported stays, so no collection during a keystroke needs to walk it.
    try:
        with leaving_by(app.exit):
            await app.run_async()
    finally:
        gc.unfreeze()
    return app.return_code or 0
