"""Carries out an approved card's ruling on claims."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.claims import Claim, Status
from loomtui.domain.records import Voice
from loomtui.domain.text import folded
from loomtui.memory import rulings
from loomtui.store import audit, claims
from loomtui.store.db import Db

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

# For each kind: the ruling, how to tell that it took, and the word for that.
_RULINGS: dict[str, tuple[Callable[[Db, str], Claim], Callable[[Claim], bool], str]] = {
    "claim.accept": (rulings.accept, lambda claim: claim.voice is Voice.USER and not claim.rivals, "your own word"),
    "claim.adopt": (rulings.accept, lambda claim: claim.accepted, "on the frontier"),
    "claim.revoke": (rulings.revoke, lambda claim: claim.status is Status.REVOKED, "revoked"),
    "claim.drop": (rulings.revoke, lambda claim: claim.status is Status.REVOKED, "revoked"),
    "claim.keep": (rulings.reviewed, lambda claim: not claim.needs_review, "reviewed, and unchanged"),
    "claim.finish": (rulings.finish, lambda claim: claim.status is Status.DONE, "done"),
}
_OF_TASKS = ("claim.adopt", "claim.drop")


def subjects(action: Action) -> list[str]:
    """The claims that it rules on."""
    tasks = action.payload.get("tasks")
    return list(map(str, tasks)) if action.kind in _OF_TASKS and isinstance(tasks, list) else [action.target]


class ClaimActor:
    def __init__(self, runtime: "Runtime") -> None:
        self._store = runtime.store
        self._settings = runtime.settings

    async def act(self, action: Action, key: str) -> Receipt:
        await self._store.write(self._rule, action)
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        if action.kind == "claim.restate":
            if new := await self._store.read(_restated, action):
                return Receipt(Outcome.VERIFIED, f"{new.id} now holds in place of {action.target}.", reference=new.id)
            return Receipt(Outcome.FAILED, f"{action.target} was not replaced.")
        _, took, word = _RULINGS[action.kind]
        ids = subjects(action)
        found = await self._store.read(claims.many, ids)
        names = f"{', '.join(ids)} {'is' if len(ids) == 1 else 'are'}"
        if all(id in found and took(found[id]) for id in ids):
            return Receipt(Outcome.VERIFIED, f"{names} {word}.", reference=action.target)
        return Receipt(Outcome.FAILED, f"{names} not {word}.")

    async def snapshot(self, action: Action) -> list[rulings.Snapshot]:
        return await self._store.read(lambda db: [one for id in subjects(action) for one in rulings.snapshot(db, id)])

    async def revert(self, action: Action, snapshot: Any) -> None:
        await self._store.write(_revert, action, msgspec.convert(snapshot, list[rulings.Snapshot]))

    def _rule(self, db: Db, action: Action) -> None:
        for id in subjects(action):
            if action.kind == "claim.restate":
                rulings.restate(db, id, str(action.payload.get("body", "")), self._settings.config.me.name or None)
            else:
                _RULINGS[action.kind][0](db, id)
            audit.append(db, db.now, action.kind, "user", id)


def take_back(db: Db, new: str, snapshots: list[rulings.Snapshot]) -> None:
    """Undo a restatement. Revoking it would leave its predecessor retired, so it goes as if never said."""
    if new not in {saved.id for saved in snapshots}:
        claims.delete(db, [new])
    rulings.restore(db, snapshots)


def _restated(db: Db, action: Action) -> Claim | None:
    wording = folded(str(action.payload.get("body", "")))
    topic = claims.on_topic(db, claims.get(db, action.target).topic)
    return next((c for c in topic if c.current and c.voice is Voice.USER and folded(c.text) == wording), None)


def _revert(db: Db, action: Action, snapshots: list[rulings.Snapshot]) -> None:
    if action.kind == "claim.restate" and (new := _restated(db, action)):
        take_back(db, new.id, snapshots)
    else:
        rulings.restore(db, snapshots)
    audit.append(db, db.now, "claim.restored", "user", action.target)
