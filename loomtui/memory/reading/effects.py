"""Carries a reading out on the claims, inside a write. Every reader's acts pass the same checks here."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from loomtui.domain.claims import CURRENT, Basis, Change, Claim, Kind, Owed, Quote, Statement, Status
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.readings import Act, ActKind, Needs, Outcome, Reading
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import folded
from loomtui.domain.times import END_OF_DAY
from loomtui.memory import standing, stating
from loomtui.memory.reading import deadlines
from loomtui.store import claims, correspondents, entities, readings, records, triage
from loomtui.store.db import Db

# Nobody still waits for what was asked or promised longer ago than this, unless its date is more recent.
HORIZON = timedelta(days=60)
_OPEN = CURRENT | {Status.PROPOSED}
_ENDINGS = {Outcome.DONE: "done_at", Outcome.WITHDRAWN: "revoked_at", Outcome.RENEWED: "overruled_at"}


@dataclass(slots=True)
class Applied:
    """Ids of claims, and the acts that failed a check, each with the reason."""

    made: list[str] = field(default_factory=list)
    made_by: dict[Act, str] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)
    dropped: list[tuple[Act, str]] = field(default_factory=list)


def apply(db: Db, reading: Reading, *, continued: bool = False) -> Applied:
    """Store a record's reading and carry it out, in place of any earlier reading and its effects.

    What the user has ruled on stays as they left it. A built-in reading never replaces a model's. A `continued`
    reading is of a further part of a long record, and adds to the model's reading of the parts before.
    """
    applied = Applied()
    record = records.many(db, [reading.record]).get(reading.record)
    earlier = readings.get(db, reading.record)
    if record is None or (earlier and reading.built_in and not earlier.built_in):
        readings.dequeue(db, [reading.record])
        return applied
    standing.catch_up(db)
    before = earlier if continued and earlier and not earlier.built_in else None
    former = _take_back(db, record) if earlier and not before else []
    kept = []
    # A promise is made before the act that says which older promise it renews.
    for act in sorted(reading.acts, key=lambda act: act.kind is ActKind.SETTLES):
        try:
            _carry_out(db, reading, record, act, former, applied)
            kept.append(act)
        except (BadInput, NotFound, Refused) as error:
            applied.dropped.append((act, str(error)))
    _discard(db, [claim for claim in former if claim.id not in applied.made and not _ruled_on(db, claim)])
    reading = replace(reading, acts=tuple(kept))
    readings.put(db, before.followed_by(reading) if before else reading, record.when)
    return applied


def settle(db: Db, claim: Claim, record: Record, outcome: Outcome) -> None:
    """End a claim as of the time when `record` was written."""
    columns: dict[str, object] = {_ENDINGS[outcome]: min(record.when, db.now), "review_reason": None}
    if outcome is Outcome.RENEWED:
        promises = [made for made in readings.made_from(db, [record.id]) if made.owed and not made.owed.requested]
        columns["overruled_by"] = promises[0].id if promises else None
    claims.update(db, claim.id, **columns)
    readings.add_effect(db, record.id, claim.id, outcome)
    standing.settle(db, claim.topic)


def doubt(db: Db, claim: Claim, record: Record, quote: str, *, settles: bool) -> bool:
    """Mark a claim for review, with the words that cast the doubt. False if they have done so before."""
    reason = f"{record.id} may have settled it" if settles else f"{record.id} seems to change it"
    if not readings.add_doubt(db, claim.id, record.id, quote, reason, settles=settles):
        return False
    standing.mark_for_review(db, claim, reason, record.id)
    return True


def _carry_out(db: Db, reading: Reading, record: Record, act: Act, former: list[Claim], applied: Applied) -> None:
    source = folded(f"{record.title or ''} {record.text}")
    if not act.quotes or not all(folded(quote) and folded(quote) in source for quote in act.quotes):
        raise Refused(f"That quote is not in {record.id}.")
    if statement := _statement(db, reading, record, act):
        applied.made.append(_make(db, record, statement, former))
        applied.made_by[act] = applied.made[-1]
    elif act.target and act.kind in (ActKind.SETTLES, ActKind.CHANGES):
        target = claims.get(db, act.target)
        if target.status not in _OPEN:
            return
        if act.kind is ActKind.SETTLES and act.sure and _may_settle(reading, record, target):
            settle(db, target, record, act.outcome)
            applied.settled.append(target.id)
        elif doubt(db, target, record, act.quote, settles=act.kind is ActKind.SETTLES and act.outcome is Outcome.DONE):
            applied.doubted.append(target.id)


def _statement(db: Db, reading: Reading, record: Record, act: Act) -> Statement | None:
    """The claim that an act makes, if it makes one."""
    statement = act.statement
    if act.kind in (ActKind.ASKS, ActKind.PROMISES):
        if act.owed is None or db.now - max(record.when, act.due or record.when) > HORIZON:
            return None
        owed = replace(act.owed, requested=act.kind is ActKind.ASKS)
        if owed.by_me and record.voice is not Voice.USER:
            owed = replace(owed, requested=True)  # Nobody else can make a promise in the user's name.
        if owed.by_me and owed.requested and _dealt_with(db, record):
            return None
        statement = statement or Statement(text=act.quote, voice=Voice.INFERENCE, confidence=act.confidence)
        due = act.due or statement.due or (None if owed.requested else _date_agreed_to(db, record, owed))
        statement = replace(statement, kind=Kind.COMMITMENT, owed=owed, due=due)
        if owed.requested and statement.valid_until is None:
            statement = replace(statement, valid_until=_lapses(record, act, due))
    if statement is None or act.kind is ActKind.SETTLES:
        return None
    if reading.built_in:
        statement = replace(statement, basis=Basis.INFERENCE, about=None, replaces=None, disputes=None)
    elif act.kind is ActKind.CHANGES and not (statement.replaces or statement.disputes):
        statement = replace(statement, replaces=act.target)
    sources = statement.sources or (Quote(record.id, act.quote),)
    return replace(statement, author=statement.author or record.author, sources=sources)


def _lapses(record: Record, request: Act, due: datetime | None) -> datetime:
    if due and due > record.when and deadlines.only_invite(request.quotes):
        return datetime.combine(due, END_OF_DAY, due.tzinfo)
    return max(record.when, due or record.when) + HORIZON


def _date_agreed_to(db: Db, record: Record, owed: Owed) -> datetime | None:
    """A promise with no date of its own, as in "Will do", takes the date of the request that it answers."""
    answered = correspondents.answered_by(db, record)
    reading = readings.get(db, answered) if answered else None
    asks = reading.of_kind(ActKind.ASKS) if reading else []
    dates = [act.due for act in asks if act.due and act.owed and act.owed.direction is owed.direction]
    return min((due for due in dates if due > record.when), default=None)


def _dealt_with(db: Db, record: Record) -> bool:
    """Whether the user has put the mail away, or has said for themselves what it needs."""
    if lesson := readings.lessons(db).get(record.id):
        return lesson.needs is Needs.NOTHING or not readings.made_from(db, [record.id])
    return bool(triage.which_put_away(db, [record.id]))


def _make(db: Db, record: Record, statement: Statement, former: list[Claim]) -> str:
    """State a claim. It takes over from the one that the record's earlier reading drew from the same words."""
    old = next((claim for claim in former if _same_words(claim, statement, record.id)), None)
    if old:
        former.remove(old)
        if _ruled_on(db, old):
            return old.id
    newest = readings.last_claim(db)
    claim = stating.state(db, statement)
    if old and old.id == claim.id:
        claims.update(db, claim.id, owed=statement.owed, due=statement.due)
    elif int(claim.id[1:]) > newest:  # Otherwise it only repeats a claim that is not this reading's to take back.
        readings.add_effect(db, record.id, claim.id, readings.MADE)
    if old and old.id != claim.id:
        readings.hand_over(db, old.id, claim.id)
        inherited = ("done_at", "revoked_at", "overruled_at", "overruled_by", "review_reason")
        if columns := {name: getattr(old, name) for name in inherited if getattr(old, name)}:
            claims.update(db, claim.id, **columns)
        _discard(db, [old])
        standing.settle(db, claim.topic)
    return claim.id


def _same_words(claim: Claim, statement: Statement, record: str) -> bool:
    if (claim.owed and claim.owed.direction) != (statement.owed and statement.owed.direction):
        return False
    old = [folded(quote.quote) for quote in claim.sources if quote.record == record]
    new = [folded(quote.quote) for quote in statement.sources]
    return any(one in other or other in one for one in old for other in new)


def _may_settle(reading: Reading, record: Record, target: Claim) -> bool:
    """Whether these words can end the claim by themselves. If not, the user is asked."""
    if reading.built_in and target.owed is None:
        return False
    if record.voice is Voice.USER:
        return True
    if target.owed and target.owed.address:
        return record.mail is not None and record.mail.sender == target.owed.address
    return target.voice is not Voice.USER and target.author is not None and target.author == record.author


def _take_back(db: Db, record: Record) -> list[Claim]:
    """Reopen what the record's reading settled and lift its doubts. Returns the claims that it made."""
    readings.drop_open_doubts(db, record.id)
    for id, effect in readings.effects_of(db, record.id).items():
        if effect == readings.MADE:
            continue
        claim = claims.get(db, id)
        # Where the user has reopened it, the effect stays on record so that it does not happen again.
        if getattr(claim, ending := _ENDINGS[Outcome(effect)]):
            claims.update(db, id, **{ending: None})
            readings.drop_effect(db, record.id, id)
            standing.settle(db, claim.topic)
    return readings.made_from(db, [record.id])


def _ruled_on(db: Db, claim: Claim) -> bool:
    """Whether the user, or another source, has had a say in it since a reader made it."""
    ended_by_hand = claim.status not in _OPEN and not readings.settlers(db, claim.id)
    touched = any(event.what in (Change.RULED, Change.REVIEWED) for event in claims.events_of(db, [claim.id]))
    return ended_by_hand or touched or len(claim.sources) > 1


def _discard(db: Db, misread: list[Claim]) -> None:
    if not misread:
        return
    claims.delete(db, [claim.id for claim in misread])
    for topic in {claim.topic for claim in misread}:
        standing.settle(db, topic)
    entities.drop_unmentioned(db)
