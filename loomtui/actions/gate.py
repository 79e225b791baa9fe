"""The gate: plain host code that says whether an action is done, becomes a card or is refused."""

from dataclasses import replace

from loomtui.actions.catalog import Unusable, kind_of
from loomtui.authority.decision import Decision, Verdict, decide
from loomtui.connectors.hub import Connectors
from loomtui.domain.actions import Action
from loomtui.store import rules
from loomtui.store.db import Db
from loomtui.store.store import Store


class Gate:
    """It only decides. The desk (`cards/desk.py`) audits a decision and acts on it."""

    def __init__(self, store: Store, connectors: Connectors) -> None:
        self._store = store
        self.connectors = connectors

    async def check(self, action: Action) -> Verdict:
        return await self._store.read(self.decide, action)

    def decide(self, db: Db, action: Action) -> Verdict:
        verdict = self._by_level(db, action)
        if verdict.decision is Decision.AUTO and not kind_of(action).may_run_unasked(db):
            return Verdict(Decision.CARD, "This one needs your approval, even at the level auto.")
        return verdict

    def refusal(self, db: Db, action: Action) -> str | None:
        """Why it cannot be done even with the user's approval, if so."""
        verdict = self._by_level(db, action)
        return verdict.reason if verdict.decision is Decision.REFUSE else None

    def _by_level(self, db: Db, action: Action) -> Verdict:
        kind = kind_of(action)
        if isinstance(kind, Unusable):
            return Verdict(Decision.REFUSE, kind.reason)
        trust = self.connectors.trust(action.connector) if action.connector else None
        return decide(action, kind.effect, rules.grants(db), trust)


class Router:
    """Finds the connector for an action. It remembers its answers, so make a new one for each batch of work."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self._offering: dict[tuple[str, str | None], str | None] = {}

    def through_connector(self, db: Db, action: Action, source: str | None = None) -> Action | None:
        """The action bound to a connector that can do it and is allowed to. The one that read `source` comes first."""
        if (action.kind, source) not in self._offering:
            self._offering[action.kind, source] = self.gate.connectors.offering(action.kind, source)
        bound = replace(action, connector=self._offering[action.kind, source])
        return bound if bound.connector and not self.gate.refusal(db, bound) else None

    def mail(self, db: Db, to: str, payload: dict[str, object], source: str | None = None) -> Action:
        """As far as authority goes: send it, else save it in the mailbox, else save it as a file."""
        draft = Action("mail.draft", to, {"to": [to], "cc": []} | payload)
        sending = self.through_connector(db, Action("mail.send", to, draft.payload), source)
        return sending or self.through_connector(db, draft, source) or draft
