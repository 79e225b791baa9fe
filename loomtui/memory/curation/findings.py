"""What a model says it found in some records, and the checks that stand between that and the ledger."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from typing import Literal

from loomtui.domain.claims import FALLEN, Basis, Claim, Kind, Quote, Relation, Statement
from loomtui.domain.errors import BadInput, NotFound, Refused
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import folded
from loomtui.domain.times import END_OF_DAY
from loomtui.memory import stating
from loomtui.memory.curation.dates import resolve
from loomtui.memory.recall.query import content_words
from loomtui.store import claims
from loomtui.store.db import Db

MOST_PER_RECORD = 5
_MANY_VALUED = {Kind.TASK, Kind.RISK, Kind.NOTE}  # A second one does not replace the first.
_STEM = 4
_RELATIVE_DAYS = 400  # how far from a record's time words without a year can point


@dataclass
class When:
    words: str
    date: str


@dataclass
class Finding:
    record: str
    quote: str
    text: str
    kind: Kind
    basis: Basis
    topic: str | None = None
    relation: Literal["new", "duplicate", "supersedes", "disputes", "supports", "weakens"] = "new"
    target: str | None = None
    people: list[str] = field(default_factory=list)
    project: str | None = None
    starts: When | None = None
    ends: When | None = None
    due: When | None = None
    confidence: float = 0.8


@dataclass
class Findings:
    claims: list[Finding]


def store(db: Db, found: Findings, read: Mapping[str, Record], known: Collection[str], *, mixed: bool) -> list[str]:
    """State what passes the checks, and return the claims' ids. `mixed`: the model also saw others' words."""
    stated: list[str] = []
    topics: dict[str, list[str | None]] = {id: [] for id in read}
    for finding in found.claims:
        record = _quoted(finding, read)
        if record is None or len(topics[record.id]) >= MOST_PER_RECORD:
            continue
        statement = _statement(finding, record, mixed)
        if statement.about in topics[record.id]:  # One message does not overrule itself.
            statement = replace(statement, about=None)
        try:
            if finding.target in known:
                statement = _matched(statement, finding, claims.get(db, finding.target or ""))
            stated.append(stating.state(db, statement).id)
        except (BadInput, NotFound, Refused):  # empty, too long, or forgotten meanwhile
            continue
        topics[record.id].append(statement.about)
    return stated


def _quoted(finding: Finding, read: Mapping[str, Record]) -> Record | None:
    """The record that holds the quote: the one named, or the only other that does."""
    quote = folded(finding.quote)
    holding = [record for record in read.values() if len(quote) > 2 and quote in _searchable(record)]
    named = [record for record in holding if record.id == finding.record]
    return (named or holding)[0] if named or len(holding) == 1 else None


def _searchable(record: Record) -> str:
    return folded(f"{record.title or ''} {record.text[:100_000]}")


def _statement(finding: Finding, record: Record, mixed: bool) -> Statement:
    source = _searchable(record)
    # A model that translates, or writes what is not there, leaves few of the source's words. The quote then stands.
    text = finding.text if _share_found(finding.text, source) >= 1 / 3 else finding.quote
    single_valued = finding.topic and "/" in finding.topic and finding.kind not in _MANY_VALUED
    starts, ends = _time(finding.starts, record, time()), _time(finding.ends, record, END_OF_DAY)
    own = record.voice is Voice.USER
    return Statement(
        text=text,
        voice=Voice.INFERENCE if finding.basis is Basis.INFERENCE else record.voice,
        author=record.author,
        kind=finding.kind,
        basis=None if finding.basis is Basis.BELIEF and not own else finding.basis,
        about=finding.topic if single_valued else None,
        valid_from=starts,
        valid_until=ends if ends and ends > (starts or record.when) else None,
        due=_time(finding.due, record, END_OF_DAY),
        confidence=finding.confidence,
        sources=(Quote(record.id, finding.quote.strip()),),
        people=tuple(name for name in finding.people[:8] if folded(name) in f"{source} {folded(record.author or '')}"),
        projects=(finding.project,) if finding.project and folded(finding.project) in source else (),
        # Another's message could have talked the model into putting words in the user's mouth.
        tentative=own and mixed and _share_found(text, f"{source} {folded(record.author or '')}") < 2 / 3,
    )


def _matched(statement: Statement, finding: Finding, target: Claim) -> Statement:
    """The model only says which claim this bears on. The ledger decides which of the two holds."""
    if finding.relation in ("supports", "weakens"):
        about = None if statement.about == target.about else statement.about  # Evidence does not replace.
        return replace(statement, about=about, evidence_for=((Relation(finding.relation), target.id),))
    if finding.relation == "disputes":
        return replace(statement, disputes=target.id)
    if finding.relation == "duplicate" and target.status not in FALLEN and statement.voice.rank <= target.voice.rank:
        same = {"text": target.text, "kind": target.kind, "about": None, "valid_until": None, "due": None}
        return replace(statement, replaces=target.id, tentative=False, **same)  # type: ignore[arg-type]
    if finding.relation == "duplicate" and target.basis is Basis.HYPOTHESIS:
        statement = replace(statement, basis=Basis.HYPOTHESIS)  # Saying it in other words does not test it.
    return statement if finding.relation == "new" else replace(statement, replaces=target.id)


def _share_found(text: str, source: str) -> float:
    """How many of the words of `text` are in `source`, going by their starts. Figures may be resolved dates."""
    stems = {word[:_STEM] for word in content_words(text) if not word.isdigit()}
    return len(stems & {word[:_STEM] for word in content_words(source)}) / max(len(stems), 1)


def _time(when: When | None, record: Record, hour: time) -> datetime | None:
    """A date counts only with words from the source behind it. The model's reading is used where ours has none."""
    if when is None or not folded(when.words) or folded(when.words) not in _searchable(record):
        return None
    if ours := resolve(when.words, record, hour):
        return ours
    theirs = resolve(when.date, record, hour)
    if theirs and str(theirs.year) in when.words:
        return theirs
    return theirs if theirs and record.time and abs((theirs - record.time).days) <= _RELATIVE_DAYS else None
