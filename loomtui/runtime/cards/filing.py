"""Turns a proposal into a card, inside a write. Every card enters here, whoever proposes it."""

from dataclasses import replace
from datetime import datetime

from loomtui.domain.actions import Action, Effect, Level
from loomtui.domain.authority import CLASSES, level_of
from loomtui.domain.cards import CardStatus, Proposal
from loomtui.domain.claims import CORE_KINDS
from loomtui.domain.ids import IdKind
from loomtui.domain.text import inert, one_line
from loomtui.runtime.actions.claims import subjects
from loomtui.store import audit, cards, claims, rules, watching
from loomtui.store.db import Db

HOST = "loomtui"  # the proposer of cards that the loop itself raises


def tidied(db: Db, proposal: Proposal) -> Proposal:
    """With a cause, and with text that is safe to show and times that can be compared."""
    digests = [action.digest for action in proposal.actions]
    return replace(
        proposal,
        type=one_line(proposal.type, 24).lower(),
        title=one_line(proposal.title, 300),
        why=inert(proposal.why, 8000).strip(),
        cause=proposal.cause or " ".join([proposal.type, one_line(proposal.title, 300), *digests]),
        due=_sound(db, proposal.due),
        since=_sound(db, proposal.since),
        evidence=tuple(dict.fromkeys(proposal.evidence)),
        sender=proposal.sender and one_line(proposal.sender, 320).lower(),
    )


def _sound(db: Db, time: datetime | None) -> datetime | None:
    if time is None or not 1000 <= time.year <= 9000:
        return None
    return time if time.tzinfo else time.replace(tzinfo=db.now.tzinfo)


def grounds(db: Db, proposal: Proposal, cited: tuple[str, ...] = ()) -> str:
    """Changes whenever what the card rests on, or what it would do, changes. `cited` is what its draft used."""
    return db.keyed_hash(watching.standings(db, {*proposal.evidence, *cited}), proposal.actions).hex()


def file(db: Db, proposal: Proposal, proposer: str, run: str | None) -> str:
    assert proposal.cause
    id = cards.insert(
        db,
        proposal,
        status=CardStatus.WAITING,
        proposer=proposer,
        run=run,
        grounds=grounds(db, proposal),
        explicit=is_explicit(db, proposal),
    )
    cards.add_cause(db, proposal.cause, id)
    audit.append(db, db.now, "card.made", proposer, id, {"run": run} if run else None)
    return id


def changes_core(proposal: Proposal) -> bool:
    return any(CLASSES[action.kind].effect is Effect.CORE for action in proposal.actions)


def claims_ruled_on(proposal: Proposal) -> list[str]:
    named = (id for action in proposal.actions if action.kind.startswith("claim.") for id in subjects(action))
    return list(filter(IdKind.CLAIM.owns, named))


def is_explicit(db: Db, proposal: Proposal) -> bool:
    return any(_needs_instruction(db, action) for action in proposal.actions)


def _needs_instruction(db: Db, action: Action) -> bool:
    if CLASSES[action.kind].effect is not Effect.CORE:
        return level_of(action, rules.grants(db)) is Level.EXPLICIT
    if not action.kind.startswith("claim."):
        return action.kind not in ("rule.mute", "rule.confirm")  # These only ever make loomtui do less.
    ruled = claims.many(db, filter(IdKind.CLAIM.owns, subjects(action)))
    rivals = claims.many(db, [rival for claim in ruled.values() for rival in claim.rivals])
    return action.kind != "claim.keep" and any(claim.kind in CORE_KINDS for claim in (ruled | rivals).values())
