"""The user's rulings on cards, each inside one write, and each with what it takes to undo it."""

from dataclasses import replace
from datetime import datetime, timedelta

import msgspec

from loomtui.actions.catalog import kind_of
from loomtui.actions.gate import Gate
from loomtui.cards.card_writer import USER, grounds
from loomtui.domain.actions import Action, Effect
from loomtui.domain.cards import BY_LEVEL, MAIL, Card, CardStatus, Ruling
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.goals import TaskMark
from loomtui.domain.letters import Envelope, is_mail
from loomtui.domain.records import Entry, Voice
from loomtui.domain.text import storable
from loomtui.memory import rulings as claim_rulings
from loomtui.memory.reading import mail_rulings
from loomtui.memory.rulings import restate
from loomtui.store import audit, cards, claims, goals, intents, readings, records, triage, unsaved, versions
from loomtui.store.db import Db, from_json

MAX_DRAFT = 100_000
_SOURCE = "rulings"


class Before(msgspec.Struct, omit_defaults=True):
    status: CardStatus
    until: datetime | None = None
    members: tuple[str, ...] = ()  # skipped along with their group
    record: str | None = None  # holds a skip's reason
    correction: str | None = None  # the claim that a skip's reason became
    taught: tuple[str, ...] = ()  # the mails that a skip said were not for the user
    mark: TaskMark | None = None  # of the task that an approval moves on
    envelope: bool = False  # an edit changed the mail's envelope, and not its text
    put_away: tuple[str, ...] = ()  # the mails that archiving took out of the inbox
    archiving: int | None = None  # the intent that archives a skipped card's mail
    snapshots: list[claim_rulings.Snapshot] = msgspec.field(default_factory=list)


def approve(
    db: Db, id: str, gate: Gate, *, choice: int | None, seen: str | None, window: timedelta, channel: str
) -> int | None:
    """Returns the number of the intent that it queued, if it has an action."""
    card = _open(db, id)
    if card.stale:
        raise Refused(f"The evidence for {id} has changed. Look at it again first: `loomtui cards show {id}`.")
    if seen and seen != card.digest:
        raise Refused(f"{id} has changed since it was shown. Look at it again.")
    if choice is not None and not 1 <= choice <= max(1, len(card.choices)):
        raise BadInput(f"{id} has no choice {choice}. `loomtui cards show {id}` lists its choices.")
    cards.update(db, id, choice=choice or card.choice)
    action = cards.get(db, id).action
    if action:
        if refusal := gate.refusal(db, action):
            raise Refused(refusal)
        kind_of(action).check(db)
    outbound = action is not None and kind_of(action).effect is Effect.OUTBOUND
    start = datetime.fromtimestamp(db.now.timestamp() + window.total_seconds() * outbound, db.now.tzinfo)
    cards.update(db, id, status=CardStatus.APPROVED, until=start if outbound else None, note=None)
    bound = {"kind": action.kind, "action": db.keyed_hash(action.digest).hex()} if action else {}
    before = Before(card.status, card.until)
    if mark := _task_mark(db, card):
        before.mark = replace(mark, reason=None, why=None)
    _record(db, card, "approve", channel, before, bound | {"evidence": card.evidence[:20]})
    return intents.add(db, action, start, card=id, run=card.run) if action else None


def edit(db: Db, id: str, text: str, channel: str) -> None:
    card = _open(db, id)
    if not any("body" in action.payload for action in card.proposal.actions):
        raise Refused(f"{id} has no draft to edit.")
    if not text.strip():
        raise BadInput("A draft cannot be empty. To drop it, skip the card.")
    if len(text) > MAX_DRAFT:
        raise BadInput(f"A draft holds at most {MAX_DRAFT:,} characters.")
    unsaved.put(db, id, None)
    if text != card.draft:
        versions.add(db, id, text, USER, card.evidence)
        _record(db, card, "edit", channel, Before(card.status, card.until))


def readdress(db: Db, id: str, gate: Gate, envelope: Envelope, channel: str) -> None:
    card = _open(db, id)
    if card.envelope is None:
        raise Refused("This card holds no mail.")
    if envelope == card.envelope:
        return
    cards.add_envelope(db, id, envelope)
    edited = cards.get(db, id)
    # The new recipients may have levels of their own.
    mails = [action for action in map(envelope.onto, edited.proposal.actions) if action and is_mail(action)]
    for action in mails:
        if refusal := gate.refusal(db, action):
            raise Refused(refusal)
    cards.update(db, id, explicit=card.explicit or any(kind_of(action).needs_instruction(db) for action in mails))
    _record(db, card, "edit", channel, Before(card.status, card.until, envelope=True))


def archive(db: Db, id: str, action: Action, mails: list[str], channel: str) -> int:
    """Skips the card, and queues the action that archives its mail. Returns the intent's number."""
    card = _open(db, id)
    before = Before(card.status, card.until, tuple(member.id for member in cards.members(db, id) if member.open))
    before.archiving = intents.add(db, action, db.now)
    # The next sync would drop what they ask anyway, and then with no way back.
    if leaving := sorted(set(mails) - triage.which_put_away(db, mails)):
        before.put_away, before.snapshots = tuple(leaving), mail_rulings.put_away(db, leaving)
    for each in (id, *before.members):
        cards.update(db, each, status=CardStatus.SKIPPED, until=None, note="You archived its mail.")
    _record(db, card, "skip", channel, before, {"kind": action.kind})
    return before.archiving


def archiving_of(ruling: Ruling) -> int | None:
    return from_json(ruling.before, Before).archiving


def later(db: Db, id: str, until: datetime, channel: str) -> None:
    card = _open(db, id)
    if until <= db.now:
        raise BadInput(f"{until:%Y-%m-%d %H:%M} is already past. Choose a later time.")
    cards.update(db, id, status=CardStatus.SNOOZED, until=until)
    _record(db, card, "later", channel, Before(card.status, card.until))


def skip(db: Db, id: str, *, reason: str | None, corrects: str | None, author: str | None, channel: str) -> None:
    """The reason is kept as the user's own word. With `corrects`, it replaces that claim."""
    card, reason = _open(db, id), storable(reason or "").strip()[:10_000] or None
    before = Before(card.status, card.until, tuple(member.id for member in cards.members(db, id) if member.open))
    if corrects:
        if not reason:
            raise BadInput(f"To correct {corrects}, give what is true as the reason.")
        before.snapshots = claim_rulings.snapshot(db, corrects)
        before.correction = restate(db, corrects, reason, author).id
        audit.append(db, db.now, "claim.corrected", USER, corrects)
    elif reason:
        from loomtui.memory.filing import file_entries

        entry = Entry(text=reason, kind="ruling", voice=Voice.USER, author=author, time=db.now, place=f"skipped {id}")
        before.record = next(iter(file_entries(db, _SOURCE, [entry]).ids), None)
    for each in (id, *before.members):
        cards.update(db, each, status=CardStatus.SKIPPED, until=None, note=reason)
    _record(db, card, "skip", channel, before)


def not_for_me(db: Db, id: str, channel: str) -> None:
    """Skips a mail's card, drops what the mail asked, and teaches the reader."""
    card = _open(db, id)
    members = [member for member in cards.members(db, id) if member.open]
    if any(one.proposer != MAIL for one in members or [card]):
        raise Refused(f"{id} was not made from a mail that asks you something. Skip it instead.")
    mails = tuple(record for one in members or [card] for record in one.proposal.evidence)
    before = Before(card.status, card.until, tuple(member.id for member in members), taught=mails)
    before.snapshots = mail_rulings.not_for_me(db, mails)
    for each in (id, *before.members):
        cards.update(db, each, status=CardStatus.SKIPPED, until=None, note="Not for you.")
    _record(db, card, "skip", channel, before)


def shift(db: Db, id: str, steps: int, channel: str) -> None:
    """Raises a card, or lowers it. The other way undoes it, so it is no ruling to undo."""
    card = _open(db, id)
    cards.update(db, id, raised=max(-3, min(3, card.raised + steps)))
    audit.append(db, db.now, "card.raised" if steps > 0 else "card.lowered", USER, id, {"channel": channel})


def last(db: Db, id: str) -> Ruling:
    """The ruling that `undo` would take back."""
    card = cards.get(db, id)
    standing = [ruling for ruling in cards.rulings_of(db, id) if not ruling.undone]
    if card.status is CardStatus.CLOSED:
        raise Refused(f"{id} closed by itself ({card.note}), so there is nothing to undo.")
    if not standing:
        raise Refused(f"There is no ruling on {id} to undo.")
    return standing[-1]


def undo(db: Db, ruling: Ruling, channel: str, *, reverted: bool) -> None:
    """`reverted` says that the approval's action was finished, and has been taken back."""
    id, before = ruling.card, from_json(ruling.before, Before)
    if last(db, id) != ruling:
        raise Refused(f"{id} was ruled on meanwhile. Look at it again.")
    card = cards.get(db, id)
    if ruling.what == "approve" and card.status is CardStatus.APPROVED and (intent := intents.of_card(db, id)):
        if intent.state == intents.ACTING or (intent.state == intents.FINISHED and not reverted):
            raise Refused("Too late: it is being done right now.")
        intents.undo(db, intent)
    if before.envelope:
        cards.drop_envelope(db, id)
    elif ruling.what == "edit":
        versions.drop_last(db, id, USER)
    elif ruling.channel == BY_LEVEL and card.action and kind_of(card.action).always_a_card:
        cards.update(db, id, status=CardStatus.SKIPPED, note="You undid it.")  # It never waited, so it does not now.
    else:
        failed = card.status is CardStatus.FAILED
        cards.update(
            db, id, status=card.status if failed else before.status, until=before.until, note=None, choice=None
        )
    for member in before.members:
        cards.update(db, member, status=CardStatus.WAITING, note=None)
    if before.mark and card.proposal.task and (mark := _task_mark(db, card)):
        goals.set_mark(db, card.proposal.task, replace(before.mark, why=mark.why))
    if before.record:
        records.set_retired(db, list(records.many(db, [before.record])), True)
    if before.taught or before.put_away:
        claim_rulings.restore(db, before.snapshots)
        triage.bring_back(db, before.put_away)
        for record in records.many(db, before.taught):
            readings.teach(db, record, None)
    if before.correction:
        claim_rulings.take_back(db, before.correction, before.snapshots)
    if ruling.what == "edit" and not card.stale:
        cards.update(db, id, grounds=grounds(db, card.proposal, cards.get(db, id).evidence))
    cards.mark_undone(db, ruling)
    audit.append(db, db.now, "ruling.undo", USER, id, {"of": ruling.what, "channel": channel})


def _task_mark(db: Db, card: Card) -> TaskMark | None:
    task = card.proposal.task
    return goals.marks(db).get(claims.get(db, task).topic, TaskMark()) if task else None


def _open(db: Db, id: str) -> Card:
    card = cards.get(db, id)
    if card.status is CardStatus.CLOSED:
        raise Refused(f"{id} has closed by itself: {card.note}.")
    if not card.open:
        raise Refused(f"{id} was already {card.status}. `loomtui cards undo {id}` takes that back.")
    return card


def _record(
    db: Db, card: Card, what: str, channel: str, before: Before, detail: dict[str, object] | None = None
) -> None:
    cards.add_ruling(db, card.id, what, channel, before)
    actor = "loomtui" if channel == BY_LEVEL else USER
    audit.append(db, db.now, f"ruling.{what}", actor, card.id, {"channel": channel} | (detail or {}))
