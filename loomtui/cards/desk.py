"""A run's only way to a card or an action. It asks the gate, audits the answer, and then files a card or acts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from loomtui.actions.catalog import kind_of
from loomtui.actions.executor import Executor
from loomtui.actions.gate import Gate, Router
from loomtui.authority.decision import Decision, Verdict
from loomtui.cards import card_writer, drafts
from loomtui.cards.cards import Cards
from loomtui.domain.actions import Action, Effect
from loomtui.domain.cards import BY_LEVEL, Card, CardStatus, Proposal
from loomtui.domain.runs import RunEntry
from loomtui.store import audit, cards
from loomtui.store.db import Db
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class Desk:
    _store: Store
    _gate: Gate
    _executor: Executor
    _cards: Cards
    _run: RunEntry
    proposer: str
    raised: list[Card] = field(default_factory=list)  # what this run has put before the user, in order

    async def request(
        self, action: Action, *, why: str, evidence: Iterable[str] = (), title: str | None = None
    ) -> Verdict:
        """Does it, makes a card of it, or refuses. `wait` gives a card's ruling and receipt."""
        verdict = await self.clear(action, why=why, evidence=evidence, title=title)
        if verdict.decision is Decision.AUTO and verdict.card is None:
            return replace(verdict, receipt=await self._executor.perform(action, self._run))
        return verdict

    async def clear(
        self, action: Action, *, why: str, evidence: Iterable[str] = (), title: str | None = None
    ) -> Verdict:
        """As `request`, but where the verdict is `auto` and has no card, the caller does the action itself."""
        kind, cited = kind_of(action), tuple(evidence)
        verdict = await self._store.write(self._decide, action, cited)
        # Even an automatic outbound action gets a card: that is where its undo window and its receipt show.
        unseen = verdict.decision is Decision.AUTO and kind.effect is not Effect.OUTBOUND and not kind.always_a_card
        if verdict.decision is Decision.REFUSE or unseen:
            return verdict
        words = await self._store.read(kind.describe)
        proposal = Proposal(
            title=title or words[:1].upper() + words[1:],
            why=why,
            cause=f"request {self._run.id} {len(self.raised) if kind.always_a_card else ''}{action.digest}",
            evidence=cited,
            action=action,
            priority=1,
        )
        card = await self.propose(proposal)
        if card is None:
            return Verdict(Decision.REFUSE, "This was asked before, and then forgotten.")
        if verdict.decision is Decision.AUTO and card.open:
            card = self.raised[-1] = await self._cards.approve(card.id, channel=BY_LEVEL)
        return replace(verdict, card=card, receipt=card.receipt)

    async def propose(self, proposal: Proposal) -> Card | None:
        """The card for this cause, new or not; none if it was forgotten. Proposing grants nothing."""
        card = await self._cards.propose(proposal, run=self._run, proposer=self.proposer)
        if card:
            self.raised.append(card)
        return card

    def file(self, db: Db, proposal: Proposal) -> str:
        """`propose`, inside a write, for a proposal that host code has put together. It may move a task on."""
        return card_writer.file(db, card_writer.tidied(db, proposal), self.proposer, self._run.id)

    async def approve_unasked(self) -> list[Card]:
        """Sends what the user has set to `auto`. A doubt, a choice, or a card that they have touched still waits."""
        sent = []
        for card in await self._cards.list():
            if await self._store.read(self._may_go_unasked, card):
                assert card.action
                if (await self._store.write(self._decide, card.action, card.evidence)).decision is Decision.AUTO:
                    sent.append(await self._cards.approve(card.id, seen=card.digest, channel=BY_LEVEL))
        return sent

    def mail(self, db: Db, to: str, payload: dict[str, object], source: str | None = None) -> Action:
        """The furthest that the user could approve: sending it, saving it in the mailbox, or saving it as a file."""
        return Router(self._gate).mail(db, to, payload, source)

    async def route_mail(self, to: str, payload: dict[str, object], source: str | None = None) -> Action:
        return await self._store.read(self.mail, to, payload, source)

    async def route(self, action: Action, source: str | None = None) -> Action | None:
        """The action bound to a connector that can do it and is allowed to."""
        return await self._store.read(Router(self._gate).through_connector, action, source)

    async def prepare(self, make: Callable[[Db, Router], Proposal]) -> Proposal:
        """Lets host code put a proposal together, with the connectors to choose from. It files nothing."""
        return await self._store.read(make, Router(self._gate))

    def is_automatic(self, db: Db, action: Action) -> bool:
        return self._gate.decide(db, action).decision is Decision.AUTO

    async def open_cards(self) -> list[Card]:
        """This proposer's own."""
        return await self._store.read(cards.of_proposer, self.proposer)

    async def wait(self, id: str) -> Card:
        return await self._cards.wait(id)

    async def withdraw(self, id: str, reason: str) -> None:
        await self._cards.withdraw(id, reason)

    def _may_go_unasked(self, db: Db, card: Card) -> bool:
        if card.action is None or kind_of(card.action).effect is not Effect.OUTBOUND:
            return False
        if card.status is not CardStatus.WAITING or card.stale or card.choices or not drafts.may_go_unread(card):
            return False
        return not cards.rulings_of(db, card.id) and self.is_automatic(db, card.action)

    def _decide(self, db: Db, action: Action, evidence: tuple[str, ...]) -> Verdict:
        """Every decision of the gate that anything comes of is made and audited here."""
        kind, verdict = kind_of(action), self._gate.decide(db, action)
        if self._run.dry and (kind.effect is not Effect.READ or verdict.decision is Decision.CARD):
            verdict = Verdict(Decision.REFUSE, "This is a dry run, which can only read.")
        elif kind.effect is Effect.CORE and not evidence:
            verdict = Verdict(Decision.REFUSE, "A change to goals, decisions or authority must name its evidence.")
        elif verdict.decision is Decision.AUTO:
            kind.check(db)
        detail = {"kind": kind.name, "action": db.keyed_hash(action.digest).hex()}
        audit.append(db, db.now, f"gate.{verdict.decision}", self.proposer, self._run.id, detail)
        return verdict
