"""Claims: the executable state. `topics.py` holds the rule that gives each its status."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from loomtui.domain.plain import PRIVATE
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.domain.times import day


class Kind(StrEnum):
    GOAL = "goal"
    CONSTRAINT = "constraint"
    DECISION = "decision"
    COMMITMENT = "commitment"
    TASK = "task"
    PREFERENCE = "preference"
    PERSON = "person"
    RELATIONSHIP = "relationship"
    PROJECT = "project"
    EVENT = "event"
    RISK = "risk"
    NOTE = "note"


# Only the user can set these; from anyone else they start as proposed.
CORE_KINDS = frozenset({Kind.GOAL, Kind.CONSTRAINT, Kind.DECISION})


class Basis(StrEnum):
    FACT = "fact"
    BELIEF = "belief"
    INFERENCE = "inference"
    HYPOTHESIS = "hypothesis"


class Status(StrEnum):
    PROPOSED = "proposed"  # waits for the user's word, or for its date
    ACTIVE = "active"
    DISPUTED = "disputed"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    REVOKED = "revoked"
    DONE = "done"


CURRENT = frozenset({Status.ACTIVE, Status.DISPUTED})
FALLEN = frozenset({Status.SUPERSEDED, Status.EXPIRED, Status.REVOKED})


class Relation(StrEnum):
    DEPENDS_ON = "depends_on"
    SUPPORTS = "supports"
    WEAKENS = "weakens"
    REVISES = "revises"


@dataclass(frozen=True, slots=True)
class Link:
    """Reads as a sentence: `claim` depends on, supports, weakens or revises `target`."""

    claim: str
    relation: Relation
    target: str


@dataclass(frozen=True, slots=True)
class Quote:
    record: str
    quote: str


class Direction(StrEnum):
    BY_ME = "by_me"
    TO_ME = "to_me"


@dataclass(frozen=True, slots=True)
class Owed:
    """Who owes a commitment to whom. One side is always the user, and `person` is the other."""

    direction: Direction
    person: str = ""
    address: str = ""
    requested: bool = False  # it was asked for, and not promised

    @property
    def by_me(self) -> bool:
        return self.direction is Direction.BY_ME

    @property
    def heading(self) -> str:
        """Who said it to whom: "Dan asked you"."""
        person = self.person or self.address or "someone"
        verb = "asked" if self.requested else "promised"
        return f"{person} {verb} you" if self.by_me == self.requested else f"You {verb} {person}"


@dataclass(frozen=True, slots=True)
class Doubt:
    """Later words that seem to overturn a claim, or to settle it. Only the user can say whether they do."""

    record: str
    quote: str
    author: str | None
    time: datetime
    settles: bool = False

    @property
    def who(self) -> str:
        return one_line((self.author or "").partition("<")[0], 60)

    def told(self, now: datetime, width: int = 300) -> str:
        """Such as: Jo wrote on 9 Mar: “I took another job.”"""
        origin = f"{self.who} wrote on" if self.who else "A note says, on"
        return f"{origin} {day(self.time, now)}: “{one_line(self.quote, width)}”"


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """A claim that is not stored yet."""

    text: str
    voice: Voice
    kind: str = Kind.NOTE  # a `Kind`, or one that the user added
    basis: Basis | None = None  # by default, what the voice implies
    author: str | None = None
    about: str | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None
    due: datetime | None = None
    owed: Owed | None = None
    confidence: float = 1.0
    sources: tuple[Quote, ...] = ()  # with none, the statement itself is stored as its source
    depends_on: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()  # those that it bears on
    project: str | None = None  # the one that it belongs to; by default, that of its source
    replaces: str | None = None  # joins that claim's topic, where the usual rule decides between them
    disputes: str | None = None  # joins that claim's topic, and displaces nothing
    evidence_for: tuple[tuple[Relation, str], ...] = ()
    tentative: bool = False  # starts as proposed, whatever its kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    id: str
    text: str
    kind: str
    basis: Basis
    status: Status
    about: str | None = None
    project: str | None = None
    valid_from: datetime
    valid_until: datetime | None = None
    superseded_by: str | None = None
    needs_review: bool = False
    review_reason: str | None = None
    sources: tuple[Quote, ...] = ()
    voice: Voice
    author: str | None = None
    learned: datetime
    confidence: float = 1.0
    due: datetime | None = None
    owed: Owed | None = None
    doubt: Doubt | None = None  # why it needs review, where later text is the reason
    rivals: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    supports: int = 0  # how many standing claims are evidence for it
    weakens: int = 0  # and against it
    local_only: bool = False  # it quotes a local-only source
    changed: datetime | None = None  # when its status last changed
    # What the status is worked out from.
    topic: str = field(default="", metadata=PRIVATE)
    accepted: bool = field(default=True, metadata=PRIVATE)
    contests: bool = field(default=False, metadata=PRIVATE)
    restated: datetime | None = field(default=None, metadata=PRIVATE)  # when an equal voice last repeated it
    revoked_at: datetime | None = field(default=None, metadata=PRIVATE)
    done_at: datetime | None = field(default=None, metadata=PRIVATE)
    overruled_at: datetime | None = field(default=None, metadata=PRIVATE)
    overruled_by: str | None = field(default=None, metadata=PRIVATE)

    @property
    def current(self) -> bool:
        return self.status in CURRENT

    @property
    def asked_of_me(self) -> bool:
        return self.owed is not None and self.owed.by_me and self.owed.requested

    @property
    def my_work(self) -> bool:
        """Whether it belongs among the user's tasks. Nobody else's promise does, and nobody's mere request."""
        taken_on = self.owed is None or (self.owed.by_me and not self.owed.requested)
        return self.kind in (Kind.TASK, Kind.COMMITMENT) and taken_on

    @property
    def titled(self) -> str:
        """Its text, behind its topic where the text alone would not say what it is about: "launch/date: 9 April"."""
        if self.owed:
            return f"{self.owed.heading}: {self.text}"
        subject, slash, _ = (self.about or "").partition("/")
        clear = not slash or self.kind == Kind.EVENT or subject[:4].casefold() in self.text.casefold()
        return self.text if clear else f"{self.about}: {self.text}"

    @property
    def caveat(self) -> str:
        """What must be said wherever it is listed as holding."""
        if self.doubt is None:
            return "needs review" * self.needs_review
        what = "may be settled" if self.doubt.settles else "may have changed"
        return f"needs review, {what}: “{one_line(self.doubt.quote, 160)}”"

    @property
    def remark(self) -> str:
        """Its status in words, or nothing if it simply holds."""
        if self.rivals:
            return f"disputed by {', '.join(self.rivals)}"
        if self.superseded_by:
            return f"superseded by {self.superseded_by}"
        if self.status is Status.PROPOSED and self.accepted:
            return "waits for its date"
        return "" if self.status is Status.ACTIVE else self.status


class Change(StrEnum):
    """What can happen to a claim, beside getting a new `Status`."""

    ADDED = "added"
    RESTATED = "restated"
    RULED = "ruled"  # the user accepted it, or changed its basis
    EVIDENCE = "evidence"
    REVIEW = "review"  # something that it rests on fell
    REVIEWED = "reviewed"


@dataclass(frozen=True, slots=True)
class ClaimEvent:
    """One line of a claim's history. Memory reports these; watchers make cards of them."""

    number: int
    claim: str
    time: datetime
    what: str  # a `Change` or a `Status`
    other: str | None  # the claim or record that caused it
