"""Claims: the executable state. `topics.py` holds the rule that gives each its status."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from loomtui.domain.records import Voice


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
    confidence: float = 1.0
    sources: tuple[Quote, ...] = ()  # with none, the statement itself is stored as its source
    depends_on: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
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
    rivals: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    supports: int = 0  # how many standing claims are evidence for it
    weakens: int = 0  # and against it
    local_only: bool = False  # it quotes a local-only source
    changed: datetime | None = None  # when its status last changed
    # What the status is worked out from.
    topic: str = ""
    accepted: bool = True
    contests: bool = False
    revoked_at: datetime | None = None
    done_at: datetime | None = None
    overruled_at: datetime | None = None
    overruled_by: str | None = None

    @property
    def current(self) -> bool:
        return self.status in CURRENT


@dataclass(slots=True)
class Changes:
    """What one write did to the claims, by id. Memory reports this; the runtime makes cards of it."""

    added: list[str] = field(default_factory=list)
    restated: list[str] = field(default_factory=list)  # a new status, for any reason
    fallen: list[str] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)
    evidenced: list[str] = field(default_factory=list)  # the evidence for or against them changed

    def __bool__(self) -> bool:
        return bool(self.added or self.restated or self.fallen or self.to_review or self.evidenced)
