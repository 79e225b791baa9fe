"""The optional bell or terminal notification for an urgent card."""

import os
from typing import Any

from textual.app import App

from loomtui.domain.text import one_line
from loomtui.loom import Loom


class Alerts:
    def __init__(self, app: App[Any], loom: Loom) -> None:
        self._app = app
        self._loom = loom
        self._known: set[str] | None = None  # What waited at the start is on the screen already.

    async def check(self) -> None:
        how = self._loom.settings.config.app.alert
        if how == "off":
            self._known = None
            return
        urgent = {card.id: card for card in await self._loom.cards.list() if card.priority == 0}
        new = [] if self._known is None else [card for id, card in urgent.items() if id not in self._known]
        self._known = {*(self._known or ()), *urgent}
        if new:
            self._app.bell()
        if new and how == "notify" and (driver := self._app._driver):
            driver.write(_notification(f"loomtui: {one_line(new[0].title, 100)}"))


def _notification(text: str) -> str:
    """OSC 9. tmux passes it on when `allow-passthrough` is set."""
    sequence = f"\x1b]9;{text}\x07"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if "TMUX" in os.environ else sequence
