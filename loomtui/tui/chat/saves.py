"""Follows strategy files while the app runs, whoever saves them."""

from contextlib import suppress

from textual.widget import Widget

from loomtui.domain.conversations import Conversation
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom


async def announce_saves(pane: Widget, loom: Loom, conversation: Conversation) -> None:
    """Loading each save at once warms its worker, and makes it the version that a broken save falls back on."""
    with suppress(LoomError):  # The next turn reports it.
        await loom.strategies.get(loom.chat.strategy_of(conversation))
    async for names in loom.strategies.files.changes():
        for name in names:
            with suppress(LoomError):  # It was removed.
                listing = await loom.strategies.get(name)
                if not pane.screen.is_active:  # The editor says it in its own way.
                    continue
                if error := listing.error:
                    pane.notify(f"{name}.py, line {error.line or 1}: {error.problem}", severity="error", timeout=10)
                else:
                    pane.notify(f"{listing.usable()} is live.", timeout=3)
