"""What a watcher is, and what it is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from loomtui.domain.actions import Action
from loomtui.domain.cards import Card, Proposal
from loomtui.runtime.gate import Decision
from loomtui.settings.config import Config
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


class Scope:
    """One look at the world. Outside a tick, the costly watchers check only the cards that they already have."""

    def __init__(self, runtime: "Runtime", *, ticking: bool = False, run: str | None = None) -> None:
        self.config: Config = runtime.settings.config
        self.paths = runtime.settings.paths
        self.trust = runtime.connectors.trust
        self.ticking = ticking
        self.run = run
        self.failures: dict[str, str] = {}  # by watcher
        self._runtime = runtime
        self._offering: dict[tuple[str, str | None], str | None] = {}

    def allowed(self, db: Db, action: Action) -> bool:
        return self._runtime.gate.decide(db, action).decision is not Decision.REFUSE

    def automatic(self, db: Db, action: Action) -> bool:
        return self._runtime.gate.decide(db, action).decision is Decision.AUTO

    def through_connector(self, db: Db, action: Action, source: str | None = None) -> Action | None:
        """The action bound to a connector that can do it and is allowed to."""
        if (action.kind, source) not in self._offering:
            self._offering[action.kind, source] = self._runtime.connectors.offering(action.kind, source)
        bound = Action(action.kind, action.target, action.payload, self._offering[action.kind, source])
        return bound if bound.connector and self.allowed(db, bound) else None

    def mail(self, db: Db, to: str, payload: dict[str, object], source: str | None = None) -> Action:
        """As far as authority goes: send it, else save it in the mailbox, else save it as a file."""
        draft = Action("mail.draft", to, {"to": [to], "cc": []} | payload)
        sending = self.through_connector(db, Action("mail.send", to, draft.payload), source)
        return sending or self.through_connector(db, draft, source) or draft


@dataclass(frozen=True, slots=True)
class Watcher:
    """`watch` yields a proposal for every cause that holds now, given the watcher's open cards.

    A new cause makes a card, a changed one marks its card stale, and a missing one closes it. `gone` says why.
    """

    name: str
    watch: Callable[[Db, Scope, list[Card]], Iterable[Proposal]]
    gone: str
    on_tick: bool = False  # it makes cards only in a tick
