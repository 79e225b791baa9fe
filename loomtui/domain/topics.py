"""The one rule that says which claims on a topic hold at a given time.

A status is worked out from all of a topic's claims, never stepped from the status before. The order of
arrival therefore cannot matter, and the same function answers for today and for any other date.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from loomtui.domain.claims import Claim, Status
from loomtui.domain.text import folded


@dataclass(frozen=True, slots=True)
class Standing:
    status: Status
    superseded_by: str | None = None
    rivals: tuple[str, ...] = ()


def topic_of(about: str) -> str:
    return "/".join(part.strip() for part in folded(about).strip("/").split("/"))


def in_order(claims: Iterable[Claim]) -> list[Claim]:
    """Earliest first; arrival breaks a tie."""
    return sorted(claims, key=lambda claim: (claim.valid_from.timestamp(), int(claim.id[1:])))


def settle(claims: Sequence[Claim], at: datetime) -> dict[str, Standing]:
    """The standing at `at` of each of one topic's claims."""
    standings: dict[str, Standing] = {}
    live: list[Claim] = []
    # For each rank, the nearest later claim whose voice is at least that strong.
    successors: dict[int, Claim] = {}
    for claim in reversed(in_order(claims)):
        if ended := _ended(claim, successors.get(claim.voice.rank), at):
            standings[claim.id] = ended
        else:
            live.append(claim)
        if displaces(claim, at):
            successors |= dict.fromkeys(range(claim.voice.rank + 1), claim)

    live.reverse()
    texts = {claim.id: folded(claim.text) for claim in live} if len(live) > 1 else {}
    accepted = [claim for claim in live if claim.accepted]
    for claim in live:
        # Proposals do not dispute each other: there is nothing yet for them to contradict.
        others = live if claim.accepted else accepted
        rivals = tuple(other.id for other in others if texts.get(other.id) != texts.get(claim.id))
        calm = Status.ACTIVE if claim.accepted else Status.PROPOSED
        standings[claim.id] = Standing(Status.DISPUTED if rivals else calm, rivals=rivals)
    return standings


def displaces(claim: Claim, at: datetime) -> bool:
    """A revoked winner still counts, so that its predecessor stays retired. One revoked before its date never won."""
    took_effect = claim.revoked_at is None or claim.revoked_at >= claim.valid_from
    return claim.accepted and not claim.contests and claim.valid_from <= at and took_effect


def _ended(claim: Claim, successor: Claim | None, at: datetime) -> Standing | None:
    if claim.revoked_at:
        return Standing(Status.REVOKED)
    if claim.done_at:
        return Standing(Status.DONE)
    if claim.overruled_at:
        return Standing(Status.SUPERSEDED, claim.overruled_by)
    if claim.valid_from > at:
        return Standing(Status.PROPOSED)
    if claim.valid_until and claim.valid_until <= (successor.valid_from if successor else at):
        return Standing(Status.EXPIRED)
    return Standing(Status.SUPERSEDED, successor.id) if successor else None


def as_of(claims: Iterable[Claim], at: datetime, known_at: datetime | None = None) -> list[Claim]:
    """The claims as they stood at `at`, going by all that is known now or only by what was known at `known_at`."""
    topics: dict[str, list[Claim]] = {}
    for claim in claims:
        if known_at is None or claim.learned <= known_at:
            topics.setdefault(claim.topic, []).append(_rewound(claim, at, known_at or at))
    result = []
    for members in topics.values():
        standings = settle(members, at)
        for claim in members:
            new = standings[claim.id]
            if new != Standing(claim.status, claim.superseded_by, claim.rivals):
                claim = replace(claim, status=new.status, superseded_by=new.superseded_by, rivals=new.rivals)
            result.append(claim)
    return result


def _rewound(claim: Claim, at: datetime, known_at: datetime) -> Claim:
    # A backdated claim that was later revoked never stood in the state, so it stays out of the past too.
    if claim.revoked_at and claim.learned <= known_at < claim.revoked_at:
        claim = replace(claim, revoked_at=None)
    if claim.done_at and claim.done_at > at:
        claim = replace(claim, done_at=None)
    if claim.overruled_at and claim.overruled_at > at:
        claim = replace(claim, overruled_at=None, overruled_by=None)
    return claim
