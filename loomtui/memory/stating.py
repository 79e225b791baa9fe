"""Turns a statement into a claim, inside a write. Every claim enters here, whoever states it."""

from dataclasses import replace
from datetime import datetime

from loomtui.domain.claims import (
    CORE_KINDS,
    FALLEN,
    Basis,
    Change,
    Claim,
    Kind,
    Link,
    Quote,
    Relation,
    Statement,
    Status,
)
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Entry, Layer, Record, Voice
from loomtui.domain.text import folded, storable
from loomtui.domain.topics import topic_of
from loomtui.memory import projects, standing
from loomtui.memory.typed_dates import due_in
from loomtui.store import claims, entities, neighbours, records, sources
from loomtui.store.db import Db

MAX_LENGTH = 10_000
STATEMENTS = "remember"  # the source of records that hold a statement made directly
_ENDED = FALLEN | {Status.DONE}
_DATED = (Kind.TASK, Kind.COMMITMENT, Kind.GOAL)
_USUAL_BASIS = {Voice.USER: Basis.BELIEF, Voice.OUTSIDE: Basis.FACT, Voice.INFERENCE: Basis.INFERENCE}


def state(db: Db, statement: Statement, *, anew: bool = False) -> Claim:
    """Returns the new claim, or the one that already says this. Raises before it writes anything.

    Reading a source again revives nothing, unless the source says it `anew`.
    """
    standing.catch_up(db)
    # Only the user's direct word is a ruling. What was extracted from the user's words is not.
    ruling = statement.voice is Voice.USER and not statement.sources
    statement = _checked(db, statement)
    if statement.kind in _DATED and not (statement.due or statement.sources or statement.replaces):
        statement = replace(statement, due=due_in(statement.text, db.now))
    if not ruling and records.buried(db, claims.fingerprint(db, statement.text)):
        raise Refused("This was forgotten, and only you can state it again.")
    # Whole seconds, as times are printed: asking for the state at a printed time must include the claim.
    start = statement.valid_from or db.now.replace(microsecond=0)
    joined = claims.get(db, other) if (other := statement.replaces or statement.disputes) else None
    statement = replace(statement, project=projects.project_for(db, statement, joined))
    if joined and _is_elsewhere(joined, statement):
        joined = None  # Different topics never retire each other.
    own_topic = projects.topic_in(db, statement.project, statement.about) if statement.about else None
    topic = joined.topic if joined else own_topic

    quoted = {quote.record for quote in statement.sources}
    same = neighbours.alike(db, statement.text, topic, quoted)
    # "Could you take a look?" is another request each time that it is written.
    same = [claim for claim in same if joined or _same_occasion(claim, statement)]
    same = [claim for claim in same if topic or claim.project in (None, statement.project)]
    seen = next((claim for claim in same if quoted and quoted <= {q.record for q in claim.sources}), None)
    if seen and not anew and (seen.status in _ENDED or seen.voice.rank >= statement.voice.rank):
        return seen
    twin = next((claim for claim in same if claim.status not in _ENDED), None)
    basis = _basis(statement, twin, ruling=ruling)
    statement = replace(statement, sources=statement.sources or (_as_record(db, statement),))

    if twin and _adds_nothing(db, twin, statement, start, basis, ruling=ruling):
        id = _restate(db, twin, statement, start)
    else:
        home = joined or twin
        about = statement.about or (home and home.about) or None
        id = _insert(db, replace(statement, about=about), home.topic if home else topic, start, basis)
    _connect(db, id, statement)
    standing.settle_around(db, id)
    claim = claims.get(db, id)
    if (twin is None or twin.id != id) and _split_interrupted(db, claim):
        return claims.get(db, id)
    return claim


def _is_elsewhere(claim: Claim, statement: Statement) -> bool:
    """Whether the two are on different topics, or in different projects."""
    if claim.about and statement.about and topic_of(claim.about) != topic_of(statement.about):
        return True
    return claim.project not in (None, statement.project)


def _same_occasion(claim: Claim, statement: Statement) -> bool:
    if claim.owed is None and statement.owed is None:
        return True
    if claim.owed and statement.owed and claim.owed.direction is not statement.owed.direction:
        return False  # "I'll sign once you send it" binds both sides.
    return not {quote.record for quote in claim.sources}.isdisjoint(quote.record for quote in statement.sources)


def _checked(db: Db, statement: Statement) -> Statement:
    text = storable(statement.text).strip()
    if not text:
        raise BadInput("There is nothing to remember: the text is empty.")
    if len(text) > MAX_LENGTH:
        raise BadInput(f"A claim holds at most {MAX_LENGTH:,} characters. Bring longer text in with `ingest`.")
    about = storable(statement.about or "").strip()
    if len(about) > 200:
        raise BadInput("A topic is a short name such as launch/date, of at most 200 characters.")
    voice, start = statement.voice, statement.valid_from
    if statement.sources:
        cited = [_quoted_record(db, quote) for quote in statement.sources]
        # A claim is never stronger than the strongest record that it quotes.
        voice = min(voice, max((record.voice for record in cited), key=_rank), key=_rank)
        start = start or min(cited[0].when, db.now)
    if statement.valid_until and statement.valid_until <= (start or db.now):
        if start:
            raise BadInput("A claim must end after it begins.")
        raise BadInput("That end is already past. Say when the claim began, too.")
    for id in (*statement.depends_on, *(target for _, target in statement.evidence_for)):
        claims.get(db, id)
    return replace(statement, text=text, about=about if topic_of(about) else None, voice=voice, valid_from=start)


def _rank(voice: Voice) -> int:
    return voice.rank


def _quoted_record(db: Db, quote: Quote) -> Record:
    record = records.get(db, quote.record)
    if record.layer is Layer.SUMMARIES or (record.kind == "turn" and record.voice is Voice.INFERENCE):
        raise Refused(f"{record.id} was written from memory, so it cannot be the source of a claim.")
    if not folded(quote.quote) or folded(quote.quote) not in folded(f"{record.title or ''} {record.text}"):
        raise Refused(f"That quote is not in {record.id}.")
    return record


def _basis(statement: Statement, twin: Claim | None, *, ruling: bool) -> Basis:
    if ruling and statement.basis:
        return statement.basis
    if twin and (twin.basis is Basis.HYPOTHESIS or not ruling):
        return twin.basis
    if statement.voice is Voice.INFERENCE and statement.basis is not Basis.HYPOTHESIS:
        return Basis.INFERENCE
    return statement.basis or _USUAL_BASIS[statement.voice]


def _as_record(db: Db, statement: Statement) -> Quote:
    """The statement verbatim. It is not indexed, because recall finds the claim itself."""
    entry = Entry(text=statement.text, kind="statement", voice=statement.voice, author=statement.author, time=db.now)
    id = records.insert(db, sources.ensure(db, STATEMENTS), claims.fingerprint(db, statement.text), entry)
    records.set_retired(db, [id], True)
    return Quote(id, statement.text)


def _adds_nothing(db: Db, twin: Claim, statement: Statement, start: datetime, basis: Basis, *, ruling: bool) -> bool:
    if statement.voice.rank != twin.voice.rank:
        return statement.voice.rank < twin.voice.rank
    if ruling and (twin.status is Status.DISPUTED or not twin.accepted or statement.kind not in ("note", twin.kind)):
        return False
    if basis is not twin.basis or statement.valid_until not in (None, twin.valid_until):
        return False
    if statement.due not in (None, twin.due):
        return False
    # With another value in between, this one has become true again, and that is a new claim.
    first, last = sorted((twin.valid_from, start))
    # Moving the start back past even a weaker claim would revive that one.
    weakest = 0 if start < twin.valid_from else twin.voice.rank
    between = neighbours.any_begins(db, twin, first, last, [voice for voice in Voice if voice.rank >= weakest])
    return (start == twin.valid_from or not between) and not (twin.valid_until and start >= twin.valid_until)


def _restate(db: Db, twin: Claim, statement: Statement, start: datetime) -> str:
    if statement.voice is twin.voice:
        latest = max(start, twin.restated or twin.valid_from)
        claims.update(db, twin.id, valid_from=min(start, twin.valid_from), restated=latest)
    if statement.voice.rank >= twin.voice.rank:
        standing.borne_out(db, twin)
    claims.log(db, twin.id, Change.RESTATED, statement.sources[0].record)
    return twin.id


def _insert(db: Db, statement: Statement, topic: str | None, start: datetime, basis: Basis) -> str:
    id = claims.insert(
        db,
        statement.text,
        topic,
        kind=str(statement.kind),
        basis=basis,
        about=statement.about,
        project=statement.project,
        voice=statement.voice,
        author=statement.author,
        confidence=min(1.0, max(0.0, statement.confidence)),
        valid_from=start,
        valid_until=statement.valid_until,
        learned=db.now,
        due=statement.due,
        owed=statement.owed,
        accepted=not statement.tentative and (statement.voice is Voice.USER or statement.kind not in CORE_KINDS),
        contests=statement.disputes is not None,
    )
    claims.log(db, id, Change.ADDED)
    return id


def _split_interrupted(db: Db, new: Claim) -> bool:
    """Returns whether the new claim fell between the two times that another was said."""
    interrupted = [
        claim
        for claim in neighbours.repeated_across(db, new.topic, new.valid_from)
        if new.voice.rank >= claim.voice.rank and folded(claim.text) != folded(new.text)
    ]
    for claim in interrupted:
        _split(db, claim)
    return bool(interrupted)


def _split(db: Db, claim: Claim) -> None:
    """A claim was said twice and merged, and now another value falls in between: the repeat is a claim of its own."""
    kept = ("kind", "basis", "about", "voice", "author", "confidence", "valid_until", "due", "accepted", "contests")
    ended = ("revoked_at", "done_at", "overruled_at")
    columns = {name: getattr(claim, name) for name in (*kept, *ended, "project")}
    id = claims.insert(db, claim.text, claim.topic, valid_from=claim.restated, learned=db.now, **columns)
    claims.update(db, claim.id, restated=None)
    claims.add_quotes(db, id, claim.sources)
    claims.log(db, id, Change.ADDED)
    for entity in entities.of_claims(db, [claim.id]):
        entities.mention(db, id, entity.kind, entities.own_name(db, entity))
    standing.settle_around(db, id)


def _connect(db: Db, id: str, statement: Statement) -> None:
    claims.add_quotes(db, id, statement.sources)
    for target in statement.depends_on:
        link(db, Link(id, Relation.DEPENDS_ON, target))
    for relation, target in statement.evidence_for:
        link(db, Link(id, relation, target))
    entities.mention_all(db, id, statement.people, statement.projects)


def link(db: Db, link: Link) -> None:
    claim, target = claims.get(db, link.claim), claims.get(db, link.target)
    if claim.id == target.id or not claims.add_link(db, link):
        return
    if link.relation is not Relation.DEPENDS_ON:
        claims.log(db, target.id, Change.EVIDENCE, claim.id)
    elif target.status in FALLEN:
        standing.mark_for_review(db, claim, standing.rests_on(target.id, target.status), target.id)
