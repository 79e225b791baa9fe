"""Keeps each claim's stored status true, and passes a fall on to all that rests on it. For use inside a write."""

from collections.abc import Mapping

from loomtui.domain import topics
from loomtui.domain.claims import CURRENT, FALLEN, Change, Claim, Link, Relation, Status
from loomtui.domain.ids import IdKind
from loomtui.domain.text import folded
from loomtui.store import claims, neighbours, records
from loomtui.store.db import Db

RESTED_ON_FORGOTTEN = "it rested on a claim that was forgotten"
_UNSAID = "no longer says this"
_LIVE = CURRENT | {Status.PROPOSED}


def settle(db: Db, topic: str) -> None:
    """Work out the status of every claim on a topic."""
    members = {claim.id: claim for claim in claims.on_topic(db, topic)}
    _store(db, members, topics.settle(list(members.values()), db.now))
    claims.set_steady(db, members)


def settle_around(db: Db, id: str) -> None:
    """As `settle`, where the only change on a settled topic is that this claim is new or begins a little earlier.

    It applies the same rule, but only to the claims that this one can reach. So a topic's thousandth value costs no
    more than its second.
    """
    now, claim = db.now, claims.get(db, id)
    if not neighbours.any_beside(db, claim):
        _store(db, {id: claim}, topics.settle([claim], now))
        claims.set_steady(db, [id])
        return
    displaced = neighbours.displaced_by(db, claim) if topics.displaces(claim, now) else []
    reached = {member.id: member for member in (*displaced, claim)}
    members = reached | {member.id: member for member in neighbours.successors(db, claim)}
    standings = topics.settle(list(members.values()), now)

    is_live = standings[id].status in _LIVE and claim.valid_from <= now
    if is_live and not claim.accepted:
        # A proposal disputes only accepted claims, so the topic's other proposals need not be read.
        accepted = neighbours.live(db, claim.topic, accepted_only=True)
        standings[id] = topics.settle([*accepted, claim], now)[id]
        for rival in accepted:
            if rival.id in standings[id].rivals:
                reached[rival.id] = rival
                standings[rival.id] = topics.Standing(
                    Status.DISPUTED, None, neighbours.with_rival(db, rival.rivals, claim)
                )
    elif is_live or any(member.status in _LIVE for member in displaced):
        reached |= {member.id: member for member in neighbours.live(db, claim.topic)}
        standings = topics.settle(list((members | reached).values()), now)
    _store(db, members | reached, {id: standings[id] for id in reached})
    claims.set_steady(db, [claim.id])


def _store(db: Db, members: Mapping[str, Claim], standings: Mapping[str, topics.Standing]) -> None:
    risen = []
    for id in sorted(standings, key=IdKind.CLAIM.number):
        claim, new = members[id], standings[id]
        if new == topics.Standing(claim.status, claim.superseded_by, claim.rivals):
            continue
        claims.set_standing(db, id, new)
        if new.status is not claim.status or set(new.rivals) - set(claim.rivals):
            claims.log(db, id, new.status, new.superseded_by or next(reversed(new.rivals), None))
        if new.status in FALLEN and claim.status not in FALLEN:
            claims.update(db, id, review_reason=None)
            _pass_on(db, claim, new.status, members.get(new.superseded_by or ""))
        elif claim.status in FALLEN and new.status not in FALLEN:
            risen.append(claim)
    for claim in risen:
        _take_back_fall(db, claim)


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
            mark_for_review(db, dependant, rests_on(fallen.id, status), fallen.id)
    for link in links:
        if link.claim == fallen.id and link.relation is not Relation.DEPENDS_ON:
            claims.log(db, link.target, Change.EVIDENCE, fallen.id)


def _take_back_fall(db: Db, risen: Claim) -> None:
    """A claim stands again, as when the clock had been months ahead. The marks that its fall left are false."""
    marks = {rests_on(risen.id, status) for status in FALLEN}
    for dependant in claims.dependants(db, risen.id):
        if dependant.review_reason in marks:
            claims.update(db, dependant.id, review_reason=_earlier_reason(db, dependant.id))
    if risen.review_reason is None and (reason := _earlier_reason(db, risen.id)):
        claims.update(db, risen.id, review_reason=reason)  # Its fall had wiped this.


def _earlier_reason(db: Db, id: str) -> str | None:
    """The latest mark in a claim's history that the user has not dealt with, and whose cause remains."""
    for event in reversed(claims.events_of(db, [id])):
        if event.what in (Change.REVIEWED, Change.RULED, Change.RESTATED):
            return None
        if event.what != Change.REVIEW:
            continue
        if event.other is None:
            return RESTED_ON_FORGOTTEN
        if IdKind.CLAIM.owns(event.other):
            cause = claims.many(db, [event.other]).get(event.other)
            if cause and cause.status in FALLEN:
                return rests_on(cause.id, cause.status)
        elif reason := claims.doubt_reason(db, id, event.other):
            return reason
        elif any(source.retired for source in records.many(db, [event.other]).values()):
            return _source_lost(event.other)
    return None


def rests_on(id: str, status: Status) -> str:
    return f"it rests on {id}, which is {status}"


def _source_lost(record: str) -> str:
    return f"its source {record} {_UNSAID}"


def mark_for_review(db: Db, claim: Claim, reason: str, cause: str | None, *, even_if_ended: bool = False) -> None:
    if claim.review_reason != reason and (even_if_ended or claim.status in _LIVE):
        claims.update(db, claim.id, review_reason=reason)
        claims.log(db, claim.id, Change.REVIEW, cause)


def lose_source(db: Db, claim: Claim, record: str) -> None:
    mark_for_review(db, claim, _source_lost(record), record)


def lost_source(claim: Claim) -> bool:
    return (claim.review_reason or "").endswith(_UNSAID)


def borne_out(db: Db, claim: Claim) -> None:
    """A source says it again."""
    if lost_source(claim):
        claims.update(db, claim.id, review_reason=None)
