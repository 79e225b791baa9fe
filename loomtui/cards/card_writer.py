"""Turns a proposal into a card, inside a write. Every card enters here, whoever proposes it."""

from dataclasses import replace
from datetime import datetime

from loomtui.actions.catalog import kind_of
from loomtui.actions.gate import Gate
from loomtui.domain.actions import Action, Effect
from loomtui.domain.cards import BY_LEVEL, Card, CardStatus, Proposal, Wording
from loomtui.domain.errors import Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.text import inert, one_line
from loomtui.store import audit, cards, claims, records, versions, watching
from loomtui.store.db import Db

USER = "user"
HOST = "loomtui"  # the proposer of cards that the loop itself raises
_TITLES = {"the", "dr", "mr", "mrs", "ms", "prof"}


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


def file_from_outside(db: Db, gate: Gate, proposal: Proposal, proposer: str, run: str | None) -> Card | None:
    """For any proposer but a watcher. Gives the card for this cause, new or not, and none if that was forgotten."""
    proposal = tidied(db, replace(proposal, task=None, weight=None))
    for action in proposal.actions:
        if refusal := gate.refusal(db, action):
            raise Refused(refusal)
        if proposer != USER and any(map(action.payload.get, ("attachments", "forwards", "invitation"))):
            raise Refused("Only the user can attach a file to a mail.")
    real = set(claims.many(db, filter(IdKind.CLAIM.owns, proposal.evidence)))
    real |= records.many(db, filter(IdKind.RECORD.owns, proposal.evidence)).keys()
    cited = tuple(id for id in proposal.evidence if id in real)
    # Each proposer has causes of its own, so that none can use up another's.
    cause = f"{proposer}: {proposal.cause}"
    if cards.cause_known(db, cause):
        return cards.of_cause(db, cause)
    kinds = [kind_of(action) for action in proposal.actions]
    if not cited and any(kind.effect is Effect.CORE for kind in kinds) and proposer != HOST:
        raise Refused("A change to goals, decisions or authority must name its evidence.")
    ruled_on = [id for kind in kinds for id in kind.claims_ruled_on() if IdKind.CLAIM.owns(id)]
    cited = tuple(dict.fromkeys((*claims.many(db, ruled_on), *cited)))
    proposal = replace(proposal, cause=cause, evidence=cited, goal=watching.goal_served(db, cited))
    id = file(db, proposal, proposer, run)
    if proposal.action and proposal.action.payload.get("body"):
        versions.add(db, id, str(proposal.action.payload["body"]), proposer, cited)  # so that it has an author
    return cards.get(db, id)


def is_explicit(db: Db, proposal: Proposal) -> bool:
    return any(kind_of(action).needs_instruction(db) for action in proposal.actions)


def worded(db: Db, card: Card) -> Card:
    """With what Approve will do, in the host's own words. A card is given these on its way to anyone who reads it."""

    def wording(action: Action | None) -> Wording:
        if action:
            return kind_of(action).wording(db)
        if card.is_question:
            return Wording(f"keep your answer for {one_line(card.proposer, 60)} to read; nothing else changes")
        if card.is_group:
            return Wording("list these cards one by one")
        return Wording("note that you have seen this; nothing else changes")

    wordings = tuple(wording(choice.action) for choice in card.choices) or (wording(card.action),)
    small = not card.open and card.action is not None and kind_of(card.action).always_a_card
    unasked = small and any(ruling.channel == BY_LEVEL for ruling in cards.rulings_of(db, card.id))
    will = wordings[(card.choice or 1) - 1].will
    return replace(card, wordings=wordings, will=will, done_unasked=unasked, who=_who(db, card.sender or ""))


def _who(db: Db, sender: str) -> str:
    """A person by their first name, and a system by the name that it sends under."""
    if "@" not in sender:
        return sender
    name = one_line(watching.sender_name(db, sender), 60)
    if not name or "@" in name:
        return sender.partition("@")[0]
    words = name.rpartition(",")[2].split() or [name]
    return words[1] if words[0].lower().rstrip(".") in _TITLES and words[1:] else words[0]
