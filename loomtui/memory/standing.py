"""Keeps each claim's stored status true, and passes a fall on to all that rests on it. For use inside a write."""

from loomtui.domain import topics
from loomtui.domain.claims import CURRENT, FALLEN, Change, Claim, Link, Relation, Status
from loomtui.domain.text import folded
from loomtui.store import claims
from loomtui.store.db import Db

_UNSAID = "no longer says this"


def settle(db: Db, topic: str) -> None:
    now = db.now
    members = {claim.id: claim for claim in claims.on_topic(db, topic)}
    standings = topics.settle(list(members.values()), now)
    for id, claim in members.items():
        new = standings[id]
        if new == topics.Standing(claim.status, claim.superseded_by, claim.rivals):
            continue
        claims.set_standing(db, id, new)
        if new.status is not claim.status or set(new.rivals) - set(claim.rivals):
            claims.log(db, id, new.status, new.superseded_by or next(reversed(new.rivals), None))
        if new.status in FALLEN and claim.status not in FALLEN:
            claims.update(db, id, review_reason=None)
            _pass_on(db, claim, new.status, members.get(new.superseded_by or ""))
    claims.set_steady(db, topic, *topics.steady_between(members.values(), now))


def catch_up(db: Db) -> None:
    """Start the claims whose date has come, and retire those that have expired."""
    for topic in claims.unsettled_topics(db):
        settle(db, topic)


def _pass_on(db: Db, fallen: Claim, status: Status, successor: Claim | None) -> None:
    links = claims.links(db, fallen.id)
    if successor and folded(successor.text) == folded(fallen.text):
        # The same words in a stronger voice: what rested on the old claim now rests on the new.
        for link in links:
            claim, target = (successor.id if id == fallen.id else id for id in (link.claim, link.target))
            claims.drop_link(db, link)
            if claim != target:
                claims.add_link(db, Link(claim, link.relation, target))
        return
    for dependant in claims.dependants(db, fallen.id):
        if successor is None or dependant.id != successor.id:
            mark_for_review(db, dependant, f"it rests on {fallen.id}, which is {status}", fallen.id)
    for link in links:
        if link.claim == fallen.id and link.relation is not Relation.DEPENDS_ON:
            claims.log(db, link.target, Change.EVIDENCE, fallen.id)


def mark_for_review(db: Db, claim: Claim, reason: str, cause: str | None, *, even_if_ended: bool = False) -> None:
    if claim.review_reason != reason and (even_if_ended or claim.status in CURRENT | {Status.PROPOSED}):
        claims.update(db, claim.id, review_reason=reason)
        claims.log(db, claim.id, Change.REVIEW, cause)


def lose_source(db: Db, claim: Claim, record: str) -> None:
    mark_for_review(db, claim, f"its source {record} {_UNSAID}", record)


def lost_source(claim: Claim) -> bool:
    return (claim.review_reason or "").endswith(_UNSAID)


def borne_out(db: Db, claim: Claim) -> None:
    """A source says it again."""
    if lost_source(claim):
        claims.update(db, claim.id, review_reason=None)
