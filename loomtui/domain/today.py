"""The day at a glance."""

from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.agenda import Appointment
from loomtui.domain.cards import Card
from loomtui.domain.claims import Direction
from loomtui.domain.owed import Debt
from loomtui.domain.reports import Line, Part


@dataclass(frozen=True, slots=True, kw_only=True)
class Due:
    """A task, a promise or a request whose date is today, or past."""

    id: str
    text: str
    due: datetime
    overdue: bool
    direction: Direction = Direction.BY_ME
    person: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Today:
    now: datetime
    since: datetime  # when the user last looked
    events: tuple[Appointment, ...]
    due: tuple[Due, ...]
    cards: tuple[Card, ...]
    changed: tuple[Line, ...]
    doubts: tuple[Line, ...]  # what may no longer hold
    owed: tuple[Debt, ...]
    parts: tuple[Part, ...]  # all of that in words, as the screen and the briefs show it
    freshness: str = ""  # when the sources were last read, and how much is still unread
    behind: bool = False  # a source is failing, or has not been read for hours

    def part(self, name: str) -> Part:
        return next(part for part in self.parts if part.name == name)

    @property
    def empty(self) -> bool:
        return not any(part.lines for part in self.parts)
