"""What is made of a mail: the verdict that decides whether it gets a card, and its line in the inbox."""

from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.readings import Needs

YOU = "you"
INBOX_DAYS = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    needs: Needs
    priority: int = 2  # 1 to 3, before its date is counted
    why: str = ""
    by: str = ""  # who decided: a reader, a strategy, or "you"
    weight: float = 1.0  # orders the cards of one priority
    reasons: tuple[str, ...] = ()  # for its rank, each in a few words


@dataclass(frozen=True, slots=True, kw_only=True)
class InboxItem:
    id: str  # of the record
    subject: str
    author: str
    time: datetime
    needs: Needs
    why: str
    card: str | None  # the latest card that it is on, of any status
    address: str
    priority: int
    decided_by: str
    outcome: str | None  # how it stopped waiting, such as "you answered it"
    due: datetime | None = None
    opening: str = ""
    local_only: bool = False

    @property
    def waits(self) -> bool:
        return self.needs is not Needs.NOTHING and self.outcome is None
