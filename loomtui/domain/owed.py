"""What is owed, in either direction, as lists and cards show it."""

from dataclasses import dataclass, field
from datetime import datetime

from loomtui.domain.claims import Direction, Doubt, Quote
from loomtui.domain.plain import PRIVATE
from loomtui.domain.times import day, moment


@dataclass(frozen=True, slots=True, kw_only=True)
class Debt:
    """An open promise, or an open request together with its reminders."""

    id: str  # of its claim
    text: str
    direction: Direction
    person: str
    due: datetime | None
    sources: tuple[Quote, ...]  # the earliest first
    address: str = ""
    subject: str = ""
    requested: bool = False
    since: datetime  # when it was first asked or promised
    last: datetime  # and last
    times: int = 1
    overdue: bool = False
    doubt: Doubt | None = None  # later words that may have settled it
    local_only: bool = False
    claims: tuple[str, ...] = field(default=(), metadata=PRIVATE)  # its own, and those of its reminders

    @property
    def by_me(self) -> bool:
        return self.direction is Direction.BY_ME

    @property
    def titled(self) -> str:
        """With its subject, since "I'll send it on Friday" does not say what."""
        return f"{self.subject}: {self.text}" if self.subject else self.text

    def timing(self, now: datetime) -> str:
        """Such as "3 days late", "due today" or "since 3 Feb"."""
        if self.doubt and self.doubt.settles:
            return "settled?"
        if self.due is None:
            return f"since {day(self.since, now)}"
        late = (now.date() - self.due.astimezone(now.tzinfo).date()).days
        if late > 0:
            return f"{late} day{'s' * (late > 1)} late"
        return "due today" if late == 0 else f"due {moment(self.due, now)}"

    @property
    def how(self) -> str:
        """Such as "promised" or "asked 3 times"."""
        if not self.requested:
            return "promised"
        return "asked" + {1: "", 2: " twice"}.get(self.times, f" {self.times} times")
