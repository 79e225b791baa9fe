"""Readings: what a record's words do. The built-in reader and a model reader both give this one shape."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from loomtui.domain.claims import Owed, Statement
from loomtui.domain.plain import PRIVATE

BUILT_IN = "built-in"


class ActKind(StrEnum):
    ASKS = "asks"
    PROMISES = "promises"
    SETTLES = "settles"
    STATES = "states"
    CHANGES = "changes"


class Outcome(StrEnum):
    """How a settled thing ended."""

    DONE = "done"  # delivered, answered or finished
    WITHDRAWN = "withdrawn"  # cancelled, retracted or no longer wanted
    RENEWED = "renewed"  # promised again in the same record, usually for a new date


class Needs(StrEnum):
    """What a mail needs from the user."""

    REPLY = "reply"
    ACTION = "action"  # something done elsewhere, such as paying or signing
    NOTHING = "nothing"


class Origin(StrEnum):
    """What kind of sender a mail has."""

    PERSON = "person"
    COLD = "cold"  # a stranger who is selling something
    BULK = "bulk"  # a newsletter or an advertisement
    NOTICE = "notice"  # a system that reports on the user's own affairs


@dataclass(frozen=True, slots=True, kw_only=True)
class Act:
    """One thing that a record's words do.

    - `asks` and `promises` make a commitment if they have `owed`. An ask that is put to someone else has none.
    - `states` makes a claim if it has a `statement`.
    - `settles` ends its `target`, or asks the user whether it does if the reader is not `sure`.
    - `changes` puts its `statement` beside or in place of its `target`. With no statement it marks it for review.

    A `settles` or `changes` with no target has no effect yet: the built-in reader looks for one among the claims.
    """

    kind: ActKind
    quotes: tuple[str, ...]  # verbatim from the record, the most telling first
    confidence: float = 1.0
    owed: Owed | None = None
    due: datetime | None = None  # counted from when the record was written
    chasing: bool = False  # it asks again for something that was asked before
    target: str | None = None  # a claim
    outcome: Outcome = Outcome.DONE
    sure: bool = True
    # The reader's own wording, with any topic, links and people. It becomes a claim, and is not kept in the reading.
    statement: Statement | None = field(default=None, metadata=PRIVATE)

    @property
    def quote(self) -> str:
        return self.quotes[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    record: str
    reader: str = BUILT_IN  # or a model's name
    acts: tuple[Act, ...] = ()
    needs: Needs = Needs.NOTHING
    why: str = ""  # why it needs that, in a few words
    stakes: int = 1  # 0 trivial, 1 ordinary, 2 important, 3 grave
    at_stake: str = ""  # what makes it important, in a few words
    origin: Origin = Origin.PERSON
    for_me: bool = True  # false where the user is only copied in on someone else's business

    @property
    def built_in(self) -> bool:
        return self.reader == BUILT_IN

    def followed_by(self, later: "Reading") -> "Reading":
        """One reading of two parts of a record. It needs the user if either part does."""
        pressing = later if self.needs is Needs.NOTHING and later.needs is not Needs.NOTHING else self
        gravest = later if later.stakes > self.stakes else self
        return replace(pressing, acts=self.acts + later.acts, stakes=gravest.stakes, at_stake=gravest.at_stake)

    def of_kind(self, kind: ActKind) -> list[Act]:
        return [act for act in self.acts if act.kind is kind]

    @property
    def due(self) -> datetime | None:
        """The earliest date that it asks the user to meet."""
        asks = self.of_kind(ActKind.ASKS)
        return min((act.due for act in asks if act.due and act.owed and act.owed.by_me), default=None)
