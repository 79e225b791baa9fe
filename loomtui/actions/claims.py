"""Rulings on claims."""

from collections.abc import Iterable
from typing import Any, ClassVar

import msgspec

from loomtui.actions.kind import ActionKind, Means
from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.claims import CORE_KINDS, Claim, Quote, Status
from loomtui.domain.errors import Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Voice
from loomtui.domain.text import folded, one_line
from loomtui.memory import rulings
from loomtui.store import audit, claims
from loomtui.store.db import Db


def quoted(db: Db, ids: Iterable[str]) -> str:
    """Claims by their words, for a person to read."""
    ids = list(ids)
    found = claims.many(db, filter(IdKind.CLAIM.owns, ids))
    return ", ".join(f"“{one_line(found[id].text, 100).rstrip('.')}”" if id in found else one_line(id) for id in ids)


class ClaimRuling(ActionKind):
    effect = Effect.CORE
    outcome: ClassVar[str]  # the receipt's words for a claim that it was done to

    def rule(self, db: Db, id: str, me: str | None) -> object:
        raise NotImplementedError

    def took(self, claim: Claim) -> bool:
        raise NotImplementedError

    def claims_ruled_on(self) -> list[str]:
        return [self.action.target]

    def in_words(self, db: Db) -> dict[str, str]:
        return {"claim": quoted(db, self.claims_ruled_on())}

    def needs_instruction(self, db: Db) -> bool:
        ruled = claims.many(db, filter(IdKind.CLAIM.owns, self.claims_ruled_on()))
        rivals = claims.many(db, [rival for claim in ruled.values() for rival in claim.rivals])
        return any(claim.kind in CORE_KINDS for claim in (ruled | rivals).values())

    async def act(self, means: Means, key: str) -> Receipt:
        def rule_on_each(db: Db) -> None:
            self.check(db)
            for id in self.claims_ruled_on():
                self.rule(db, id, means.settings.config.me.name or None)
                audit.append(db, db.now, self.name, "user" if self.effect is Effect.CORE else "loomtui", id)

        await means.store.write(rule_on_each)
        return await self.verify(means, key)

    async def verify(self, means: Means, key: str) -> Receipt:
        return await means.store.read(self._read_back)

    def _read_back(self, db: Db) -> Receipt:
        ids = self.claims_ruled_on()
        found = claims.many(db, ids)
        subject = "It is" if len(ids) == 1 else "They are"
        if all(id in found and self.took(found[id]) for id in ids):
            return Receipt(Outcome.VERIFIED, f"{subject} now {self.outcome}.", reference=self.action.target)
        return Receipt(Outcome.FAILED, f"{subject} not {self.outcome}.")

    async def snapshot(self, means: Means) -> list[rulings.Snapshot]:
        ids = self.claims_ruled_on()
        return await means.store.read(lambda db: [one for id in ids for one in rulings.snapshot(db, id)])

    async def revert(self, means: Means, snapshot: Any, receipt: Receipt) -> None:
        def restore(db: Db) -> None:
            self.restore(db, msgspec.convert(snapshot, list[rulings.Snapshot]))
            audit.append(db, db.now, "claim.restored", "user", self.action.target)

        if snapshot:
            await means.store.write(restore)

    def restore(self, db: Db, snapshots: list[rulings.Snapshot]) -> None:
        rulings.restore(db, snapshots)


class Accept(ClaimRuling):
    name = "claim.accept"
    will = "make {claim} your own word, in place of anything against it"
    outcome = "your own word"

    def rule(self, db: Db, id: str, me: str | None) -> object:
        return rulings.accept(db, id)

    def took(self, claim: Claim) -> bool:
        return claim.voice is Voice.USER and not claim.rivals


class Revoke(ClaimRuling):
    name = "claim.revoke"
    will = "drop {claim}, and ask you about whatever rests on it"
    outcome = "revoked"

    def rule(self, db: Db, id: str, me: str | None) -> object:
        return rulings.revoke(db, id)

    def took(self, claim: Claim) -> bool:
        return claim.status is Status.REVOKED


class Retract(Revoke):
    """Revoking something so small that it is done at once, on a card that can undo it."""

    name = "claim.retract"
    effect = Effect.DRAFT
    will = "drop {claim}"
    always_a_card = True

    def check(self, db: Db) -> None:
        claim = claims.get(db, self.action.target)
        if claim.kind in CORE_KINDS and claim.accepted:
            raise Refused(f"Only the user can drop a {claim.kind}.")

    def needs_instruction(self, db: Db) -> bool:
        return ActionKind.needs_instruction(self, db)


class Keep(ClaimRuling):
    name = "claim.keep"
    will = "keep {claim} as it is"
    outcome = "reviewed, and unchanged"

    def rule(self, db: Db, id: str, me: str | None) -> object:
        return rulings.reviewed(db, id)

    def took(self, claim: Claim) -> bool:
        return not claim.needs_review

    def needs_instruction(self, db: Db) -> bool:
        return False


class Finish(ClaimRuling):
    name = "claim.finish"
    will = "mark {claim} as done"
    outcome = "done"

    def rule(self, db: Db, id: str, me: str | None) -> object:
        return rulings.finish(db, id)

    def took(self, claim: Claim) -> bool:
        return claim.status is Status.DONE


class Restate(ClaimRuling):
    name = "claim.restate"
    will = "replace {claim} with this wording, as your own word"

    body: str = ""

    def rule(self, db: Db, id: str, me: str | None) -> object:
        return rulings.restate(db, id, self.body, me)

    def _read_back(self, db: Db) -> Receipt:
        if new := self._restated(db):
            return Receipt(Outcome.VERIFIED, "The new wording now holds.", reference=new.id)
        return Receipt(Outcome.FAILED, "It was not replaced.")

    def restore(self, db: Db, snapshots: list[rulings.Snapshot]) -> None:
        if new := self._restated(db):
            rulings.take_back(db, new.id, snapshots)
        else:
            rulings.restore(db, snapshots)

    def _restated(self, db: Db) -> Claim | None:
        for claim in claims.on_topic(db, claims.get(db, self.action.target).topic):
            if claim.current and claim.voice is Voice.USER and folded(claim.text) == folded(self.body):
                return claim
        return None


class AcceptChange(Restate):
    """Restating a claim in the later words that put it in doubt. The new claim cites them."""

    name = "claim.change"
    will = "retire {claim}, and hold this in its place"

    def rule(self, db: Db, id: str, me: str | None) -> object:
        doubt = claims.get(db, id).doubt
        new = rulings.restate(db, id, self.body, me)
        claims.add_quotes(db, new.id, [Quote(doubt.record, doubt.quote)] if doubt else [])
        return new


class _OnPlan(ClaimRuling):
    """Its target is the hypothesis that the tasks would test."""

    tasks: list[str] = msgspec.field(default_factory=list)

    def claims_ruled_on(self) -> list[str]:
        return self.tasks or [self.action.target]

    def in_words(self, db: Db) -> dict[str, str]:
        return {"tasks": quoted(db, self.claims_ruled_on())}


class AdoptPlan(_OnPlan, Accept):
    name = "claim.adopt"
    will = "add {tasks} to your tasks"
    outcome = "among your tasks"

    def took(self, claim: Claim) -> bool:
        return claim.accepted


class DropPlan(_OnPlan, Revoke):
    name = "claim.drop"
    will = "drop the proposed tasks {tasks}"
