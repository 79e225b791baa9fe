"""What is owed, in either direction, as lists and cards show it."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from loomtui.domain.claims import Direction, Doubt, Quote
from loomtui.domain.plain import PRIVATE
from loomtui.domain.text import one_line
from loomtui.domain.times import day, moment

_FULL_SENTENCE = 8  # words
_POINTING = frozenset({"it", "this", "that", "them", "these", "those", "know", "answer", "back", "below"})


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
    agrees_to: str = field(default="", metadata=PRIVATE)  # the request that a bare "Will do" answers
    claims: tuple[str, ...] = field(default=(), metadata=PRIVATE)  # its own, and those of its reminders

    @property
    def by_me(self) -> bool:
        return self.direction is Direction.BY_ME

    @property
    def in_my_words(self) -> bool:
        """The user's own promise or request, which must not be shown as the other person's words."""
        return self.by_me != self.requested

    @property
    def titled(self) -> str:
        """With its subject, since "I'll send it on Friday" does not say what."""
        heading = self.agrees_to or (self.subject and f"{self.subject}:")
        return f"{heading} {self.text}".lstrip()

    @property
    def briefly(self) -> str:
        """For a line that may be cut short, so whatever says most comes first."""
        matter = self.agrees_to or one_line(self.subject, 60)
        if not matter or matter.casefold() in self.text.casefold():
            return self.text
        words = re.findall(r"[\w'’]+", self.text.casefold())
        says_what = len(words) >= _FULL_SENTENCE and _POINTING.isdisjoint(words)
        return f"{self.text} · {matter}" if says_what else f"{matter} · {self.text}"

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
