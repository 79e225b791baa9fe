"""What a watcher is, and what it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from loomtui.actions.gate import Gate, Router
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.triage import StrategyVerdict
from loomtui.settings.settings import Settings
from loomtui.store.db import Db


class Scope:
    """One look at the world. Outside a tick, the costly watchers check only the cards that they already have."""

    def __init__(self, settings: Settings, gate: Gate, *, ticking: bool = False, run: str | None = None) -> None:
        self.config = settings.config
        self.paths = settings.paths
        self.gate = gate
        self.router = Router(gate)
        self.ticking = ticking
        self.run = run
        self.failures: dict[str, Exception] = {}  # by watcher
        self.unsaved: dict[str, StrategyVerdict] = {}  # by mail: what the strategies said in a dry run


@dataclass(frozen=True, slots=True)
class Watcher:
    """`watch` yields a proposal for every cause that holds now, given the watcher's open cards.

    A new cause makes a card, a changed one marks its card stale, and a missing one closes it. `gone` says why.
    """

    name: str
    watch: Callable[[Db, Scope, list[Card]], Iterable[Proposal]]
    gone: str
    on_tick: bool = False  # it makes cards only in a tick
    stock_drafts: bool = False  # its mails hold stock words, which the background model may replace
    holds_others: bool = False  # other cards are held back while one of its own is open
