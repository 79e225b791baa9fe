"""What only the user may do to a claim. For use inside a write; `snapshot` and `restore` make any of it undoable."""

from dataclasses import asdict, dataclass
from datetime import datetime

from loomtui.domain.claims import FALLEN, Basis, Change, Claim, Statement, Status
from loomtui.domain.errors import Refused
from loomtui.domain.records import Voice
from loomtui.memory import standing, stating
from loomtui.memory.typed_dates import due_after_rewording
from loomtui.store import claims, entities
from loomtui.store.db import Db


def revoke(db: Db, id: str) -> Claim:
    """Withdraw a claim. What it had replaced is offered for review, and not revived."""
    claim = _fresh(db, id)
    if claim.status is Status.REVOKED:
        return claim
    if claim.current:
        offer_predecessors(db, claim, "revoked")
    return _apply(db, claim, revoked_at=db.now, review_reason=None)


def offer_predecessors(db: Db, claim: Claim, fate: str) -> None:
    for earlier in claims.on_topic(db, claim.topic):
        if earlier.superseded_by == claim.id:
            reason = f"{claim.id}, which replaced it, was {fate}; it may hold again"
            standing.mark_for_review(db, earlier, reason, claim.id, even_if_ended=True)


def accept(db: Db, id: str) -> Claim:
    """Make a proposed or disputed claim the user's own word. Its rivals are superseded; its basis stays."""
    claim = _standing(db, id)
    for rival in claim.rivals:
        claims.update(db, rival, overruled_at=db.now, overruled_by=claim.id)
    claims.log(db, id, Change.RULED)
    return _apply(db, claim, accepted=True, contests=False, voice=Voice.USER, review_reason=None)


def set_basis(db: Db, id: str, basis: Basis) -> Claim:
    claim = _standing(db, id)
    claims.log(db, id, Change.RULED)
    return _apply(db, claim, basis=basis)


def finish(db: Db, id: str) -> Claim:
    return _apply(db, _standing(db, id), done_at=db.now, review_reason=None)


def reviewed(db: Db, id: str) -> Claim:
    """The user has looked, and the claim stays as it is."""
    claim = _fresh(db, id)
    claims.log(db, id, Change.REVIEWED)
    return _apply(db, claim, review_reason=None)


def restate(db: Db, id: str, text: str, author: str | None) -> Claim:
    """Put a new claim, in these words, in its place."""
    old = reviewed(db, id)
    named = entities.of_claims(db, [id])
    statement = Statement(
        text=text,
        voice=Voice.USER,
        author=author,
        kind=old.kind,
        basis=Basis.HYPOTHESIS if old.basis is Basis.HYPOTHESIS else None,
        valid_from=max(db.now, old.valid_from),
        valid_until=old.valid_until if old.valid_until and old.valid_until > db.now else None,
        due=due_after_rewording(old.text, text, old.due, db.now) if old.my_work or old.due else None,
        owed=old.owed,
        depends_on=tuple(claim.id for claim in claims.many(db, old.depends_on).values() if claim.current),
        people=tuple(entities.own_name(db, entity) for entity in named if entity.kind == "person"),
        projects=tuple(entity.name for entity in named if entity.kind == "project"),
        replaces=id,
    )
    return stating.state(db, statement)


def _fresh(db: Db, id: str) -> Claim:
    standing.catch_up(db)
    return claims.get(db, id)


def _standing(db: Db, id: str) -> Claim:
    claim = _fresh(db, id)
    if claim.status in FALLEN:
        raise Refused(f"{id} is {claim.status}. To make it hold again, state it anew.")
    return claim


def _apply(db: Db, claim: Claim, **columns: object) -> Claim:
    claims.update(db, claim.id, **columns)
    standing.settle(db, claim.topic)
    return claims.get(db, claim.id)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """All that a ruling can change on one claim. It holds no text, so it may be stored anywhere."""

    id: str
    basis: Basis
    voice: Voice
    accepted: bool
    contests: bool
    revoked_at: datetime | None
    done_at: datetime | None
    overruled_at: datetime | None
    overruled_by: str | None
    review_reason: str | None


def snapshot(db: Db, id: str) -> list[Snapshot]:
    """The claim's whole topic and all that rests on it."""
    reached = {claim.id: claim for claim in claims.on_topic(db, claims.get(db, id).topic)}
    reached |= {claim.id: claim for member in list(reached) for claim in claims.dependants(db, member)}
    return [Snapshot(*(getattr(claim, name) for name in Snapshot.__slots__)) for claim in reached.values()]


def take_back(db: Db, new: str, snapshots: list[Snapshot]) -> None:
    """Undo a restatement. Revoking it would leave its predecessor retired, so it goes as if never said."""
    if new not in {saved.id for saved in snapshots}:
        claims.delete(db, [new])
    restore(db, snapshots)


def restore(db: Db, snapshots: list[Snapshot]) -> None:
    present = claims.many(db, [saved.id for saved in snapshots])
    for saved in snapshots:
        if saved.id in present:
            claims.update(db, **asdict(saved))
    for topic in {claim.topic for claim in present.values()}:
        standing.settle(db, topic)
