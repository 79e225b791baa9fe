"""The gate: plain host code between whatever proposes an action and the world."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from loomtui.domain.actions import Action, Effect, Level, Receipt
from loomtui.domain.authority import CLASSES, level_of, permits, will
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.runs import Run
from loomtui.domain.text import one_line
from loomtui.store import audit, rules
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


class Decision(StrEnum):
    AUTO = "auto"
    CARD = "card"
    REFUSE = "refuse"


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: Decision
    reason: str
    card: Card | None = None
    receipt: Receipt | None = None


class Gate:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime

    async def check(self, action: Action) -> Verdict:
        """What `request` would decide. Nothing is done or stored."""
        return await self._runtime.store.read(self.decide, action)

    def decide(self, db: Db, action: Action) -> Verdict:
        if action.kind not in CLASSES:
            return Verdict(Decision.REFUSE, f"{one_line(action.kind, 60)} is not a class of action.")
        effect = CLASSES[action.kind].effect
        trust = self._runtime.connectors.trust(action.connector) if action.connector else None
        level = level_of(action, rules.grants(db), trust)
        if not permits(level, effect):
            if level is trust:
                reason = f"The connector {one_line(action.connector or '')} is trusted only to {level}."
                return Verdict(Decision.REFUSE, f"{reason} `loomtui connect trust` changes that.")
            return Verdict(Decision.REFUSE, f"{action.kind} is limited to {level} here. See `loomtui authority`.")
        if level not in (Level.ASK, Level.EXPLICIT):  # Observe lets reading through, and draft lets drafting.
            return Verdict(Decision.AUTO, f"{action.kind} is automatic here.")
        needs = "your explicit instruction" if level is Level.EXPLICIT else "your approval"
        return Verdict(Decision.CARD, f"{action.kind} needs {needs}.")

    async def request(
        self,
        action: Action,
        *,
        run: Run,
        proposer: str,
        why: str,
        evidence: Iterable[str] = (),
        title: str | None = None,
    ) -> Verdict:
        """Does it, makes a card of it, or refuses. `cards.wait` gives a card's ruling and receipt."""
        runtime, evidence = self._runtime, tuple(evidence)
        verdict = await self.check(action)
        effect = CLASSES[action.kind].effect if action.kind in CLASSES else None
        if run.dry and (effect is not Effect.READ or verdict.decision is Decision.CARD):
            verdict = Verdict(Decision.REFUSE, "This is a dry run, which can only read.")
        elif effect is Effect.CORE and not evidence:
            verdict = Verdict(Decision.REFUSE, "A change to goals, decisions or authority must name its evidence.")
        await runtime.store.write(_audit, action, verdict, run, proposer)
        if verdict.decision is Decision.REFUSE:
            return verdict
        if verdict.decision is Decision.AUTO and effect is not Effect.OUTBOUND:
            return Verdict(verdict.decision, verdict.reason, receipt=await runtime.actions.perform(action, run))

        # Even an automatic outbound action gets a card: that is where its undo window and its receipt show.
        words = will(action)
        proposal = Proposal(
            title=title or words[:1].upper() + words[1:],
            why=why,
            cause=f"request {run.id} {action.digest}",
            evidence=evidence,
            action=action,
            priority=1,
        )
        card = await runtime.cards.propose(proposal, run=run, proposer=proposer)
        if card is None:
            return Verdict(Decision.REFUSE, "This was asked before, and then forgotten.")
        if verdict.decision is Decision.AUTO and card.open:
            card = await runtime.cards.approve(card.id, channel="authority")
        return Verdict(verdict.decision, verdict.reason, card, card.receipt)


def _audit(db: Db, action: Action, verdict: Verdict, run: Run, proposer: str) -> None:
    kind = action.kind if action.kind in CLASSES else "unknown"
    detail = {"kind": kind, "action": db.keyed_hash(action.digest).hex()}
    audit.append(db, db.now, f"gate.{verdict.decision}", proposer, run.id, detail)
