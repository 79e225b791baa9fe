"""The order of the waiting cards on screen, and which keystrokes may count. No widgets here."""

import time
from collections.abc import Iterable
from dataclasses import replace

from loomtui.domain.cards import Card

_FLOW_SECONDS = 3.0  # for this long after a keystroke, the user is taken to be typing ahead
_READ_SECONDS = 0.7  # nobody has read a card that came under the cursor less than this long ago


class Triage:
    def __init__(self) -> None:
        self.cards: dict[str, Card] = {}
        self.marked: set[str] = set()
        self.leaving: set[str] = set()  # ruled on here, but perhaps not stored yet
        self.looked: dict[str, str] = {}  # the digests of stale cards that were read again here, likewise
        self.choices: dict[str, int] = {}
        self._touched = self._surprised = float("-inf")

    @property
    def rows(self) -> list[str]:
        return [id for id in self.cards if id not in self.leaving]

    @property
    def in_flow(self) -> bool:
        return time.monotonic() - self._touched < _FLOW_SECONDS

    @property
    def surprised(self) -> bool:
        return time.monotonic() - self._surprised < _READ_SECONDS

    def touch(self) -> None:
        self._touched = time.monotonic()

    def settle(self) -> None:
        """Let the next update sort the rows again."""
        self._touched = float("-inf")

    def surprise(self) -> None:
        """What is under the cursor changed by itself."""
        self._surprised = time.monotonic()

    def update(self, waiting: Iterable[Card]) -> None:
        """While the user types ahead, rows keep their places and newcomers go last."""
        fresh = {c.id: replace(c, stale=False) if self.looked.get(c.id) == c.digest else c for c in waiting}
        kept = {id: fresh[id] for id in self.cards if id in fresh} if self.in_flow else {}
        self.cards = kept | fresh
        self.marked &= fresh.keys()

    def choice_of(self, card: Card) -> int | None:
        """Choices differ in substance, so none is picked for the user, unless they have written the draft of one."""
        picked = self.choices.get(card.id)
        if card.open and picked and picked <= len(card.choices):
            return picked
        return card.choice if not card.open or card.drafter == "user" else None
