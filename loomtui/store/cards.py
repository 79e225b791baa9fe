"""Cards, their causes and their rulings."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from loomtui.domain.actions import Receipt
from loomtui.domain.cards import (
    OPEN,
    Card,
    CardStatus,
    Proposal,
    Ruling,
    default_choice,
    is_overdue,
    priority_of,
    weight_of,
    with_draft,
)
from loomtui.domain.ids import IdKind
from loomtui.domain.letters import Envelope
from loomtui.store.db import EACH, Db, Row, from_json, to_json
from loomtui.store.versions import INSTRUCTION

_id, _number = IdKind.CARD.of, IdKind.CARD.number
_SELECT = f"""
    SELECT c.id, c.status, c.proposer, c.run, c.proposal, c.grounds, c.explicit, c.stale, c.choice, c.parent, c.created,
           c.changed, c.until, c.note, v.text, v.author, v.evidence, i.state, i.receipt, c.goal,
           (SELECT envelope FROM envelopes WHERE card = c.id ORDER BY id DESC LIMIT 1), c.raised
    FROM cards c
    LEFT JOIN versions v ON v.id = (SELECT max(id) FROM versions WHERE card = c.id AND author != '{INSTRUCTION}')
    LEFT JOIN intents i ON i.id = (SELECT max(id) FROM intents WHERE card = c.id)"""


def _card(db: Db, row: Row, now: datetime) -> Card:
    proposal = replace(from_json(row[4], Proposal), goal=row[19])
    edited = _readdressed(proposal, from_json(row[20], Envelope)) if row[20] else proposal
    choices = tuple(replace(choice, action=with_draft(choice.action, row[14])) for choice in edited.choices)
    chosen = row[8] if row[8] and row[8] <= len(choices) else default_choice(choices, drafted=row[14] is not None)
    action = choices[chosen - 1].action if chosen else with_draft(edited.action, row[14])
    body = next((row[14] or one.payload["body"] for one in proposal.actions if "body" in one.payload), None)
    return Card(
        id=_id(row[0]),
        type=proposal.type,
        title=edited.title,
        status=CardStatus(row[1]),
        priority=priority_of(proposal, now, row[21]),
        weight=weight_of(proposal, now, row[21]),
        raised=row[21],
        due=proposal.due,
        why=proposal.why,
        evidence=tuple(dict.fromkeys((*proposal.evidence, *(row[16] or "").split()))),
        action=action,
        draft=None if body is None else str(body),
        stale=bool(row[7]),
        digest=db.keyed_hash(row[0], edited.actions, row[14], row[5]).hex(),
        choices=choices,
        choice=chosen,
        explicit=bool(row[6]),
        overdue=is_overdue(proposal.due, now),
        goal=proposal.goal,
        sender=proposal.sender,
        proposer=row[2],
        drafter=row[15],
        group=row[9] and _id(row[9]),
        run=row[3],
        created=db.time(row[10]),
        changed=db.time(row[11]),
        until=db.time(row[12]),
        pending=row[17] in ("queued", "acting"),
        note=row[13],
        receipt=from_json(row[18], Receipt) if row[17] == "finished" else None,
        proposal=proposal,
        grounds=row[5],
    )


def _readdressed(proposal: Proposal, envelope: Envelope) -> Proposal:
    """A card that is named after its mail follows the subject."""
    named = any(action.payload.get("subject") == proposal.title for action in proposal.actions)
    return replace(
        proposal,
        title=envelope.subject if named and envelope.subject else proposal.title,
        action=envelope.onto(proposal.action),
        choices=tuple(replace(choice, action=envelope.onto(choice.action)) for choice in proposal.choices),
    )


def _select(db: Db, where: str, *values: object) -> list[Card]:
    now = db.now
    return [_card(db, row, now) for row in db.rows(f"{_SELECT} WHERE {where}", *values)]


def find(db: Db, id: str) -> Card | None:
    return next(iter(_select(db, "c.id = ?", _number(id))), None)


def get(db: Db, id: str) -> Card:
    if card := find(db, id):
        return card
    raise IdKind.CARD.missing(id)


def having(db: Db, statuses: Iterable[CardStatus] = OPEN) -> list[Card]:
    return _select(db, f"c.status IN {EACH} ORDER BY c.id", to_json(list(statuses)))


def members(db: Db, group: str) -> list[Card]:
    return _select(db, "c.parent = ? ORDER BY c.id", _number(group))


def history(db: Db, limit: int = -1, since: datetime | None = None) -> list[Card]:
    """The cards that no longer wait, the one last changed first."""
    return _select(
        db,
        """c.status NOT IN ('waiting', 'failed') AND c.changed >= coalesce(?, 0)
           ORDER BY c.changed DESC, (SELECT max(id) FROM rulings WHERE card = c.id) DESC, c.id DESC LIMIT ?""",
        since,
        limit,
    )


def _stored(proposal: Proposal) -> dict[str, object]:
    return {"proposal": to_json(replace(proposal, goal=None)), "goal": proposal.goal}


def insert(db: Db, proposal: Proposal, **columns: object) -> str:
    return _id(db.insert("cards", **_stored(proposal), created=db.now, changed=db.now, **columns))


def update(db: Db, id: str, **columns: object) -> None:
    if isinstance(proposal := columns.get("proposal"), Proposal):
        columns |= _stored(proposal)
    if isinstance(parent := columns.get("parent"), str):
        columns["parent"] = _number(parent)
    if "status" in columns:
        columns["changed"] = db.now
    db.update("cards", _number(id), **columns)


def add_envelope(db: Db, id: str, envelope: Envelope) -> None:
    db.insert("envelopes", card=_number(id), envelope=to_json(envelope))


def drop_envelope(db: Db, id: str) -> None:
    """The latest."""
    db.run("DELETE FROM envelopes WHERE id = (SELECT max(id) FROM envelopes WHERE card = ?)", _number(id))


def cause_known(db: Db, cause: str) -> bool:
    return bool(db.value("SELECT 1 FROM causes WHERE hash = ?", db.keyed_hash("cause", cause)))


def of_cause(db: Db, cause: str) -> Card | None:
    found = _select(db, "c.id = (SELECT card FROM causes WHERE hash = ?)", db.keyed_hash("cause", cause))
    return found[0] if found else None


def add_cause(db: Db, cause: str, card: str | None = None) -> None:
    db.run("INSERT OR IGNORE INTO causes VALUES (?, ?)", db.keyed_hash("cause", cause), card and _number(card))


def add_ruling(db: Db, card: str, what: str, channel: str, before: object) -> None:
    db.insert("rulings", card=_number(card), what=what, channel=channel, time=db.now, before=to_json(before))


def _rulings(db: Db, where: str, *values: object) -> list[Ruling]:
    rows = db.stream(f"SELECT card, what, channel, time, undone, id, before FROM rulings WHERE {where}", *values)
    return [Ruling(_id(r[0]), r[1], r[2], db.time(r[3]), bool(r[4]), r[5], r[6]) for r in rows]


def rulings_of(db: Db, card: str) -> list[Ruling]:
    return _rulings(db, "card = ? ORDER BY id", _number(card))


def rulings_since(db: Db, time: datetime) -> list[Ruling]:
    """Those that stand, oldest first."""
    return _rulings(db, "time >= ? AND NOT undone ORDER BY id", time)


def mark_undone(db: Db, ruling: Ruling) -> None:
    db.update("rulings", ruling.number, undone=True)


def edited(db: Db, limit: int) -> list[Card]:
    """The latest approved cards whose draft the user rewrote."""
    return _select(db, "c.status = 'approved' AND v.author = 'user' ORDER BY c.changed DESC, c.id DESC LIMIT ?", limit)


def many(db: Db, ids: Iterable[str]) -> dict[str, Card]:
    return {card.id: card for card in _select(db, f"c.id IN {EACH}", to_json([_number(id) for id in ids]))}


def count(db: Db, statuses: Iterable[CardStatus]) -> int:
    return int(db.value(f"SELECT count(*) FROM cards WHERE status IN {EACH}", to_json(list(statuses))))


def of_proposer(db: Db, proposer: str) -> list[Card]:
    """Those that are open."""
    return _select(db, f"c.status IN {EACH} AND c.proposer = ? ORDER BY c.id", to_json(list(OPEN)), proposer)


def cited(db: Db, id: str) -> tuple[str, ...]:
    """What its latest draft drew on."""
    found = db.value("SELECT evidence FROM versions WHERE card = ? ORDER BY id DESC LIMIT 1", _number(id))
    return tuple((found or "").split())
