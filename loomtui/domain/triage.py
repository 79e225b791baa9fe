"""What is made of a mail: the verdict that decides whether it gets a card, and its line in the inbox."""

from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.readings import Needs

YOU = "you"
BY_STRATEGY = "strategy "  # followed by its name
INBOX_DAYS = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    needs: Needs
    priority: int = 2  # 0 to 3, before its date is counted
    why: str = ""
    by: str = ""  # who decided: a reader, a strategy, or "you"
    weight: float = 1.0  # orders the cards of one priority
    reasons: tuple[str, ...] = ()  # for its rank, each in a few words
    forward_to: str | None = None  # its card offers to pass the mail on

    @property
    def outcome(self) -> str:
        """What comes of it, in a few words."""
        if self.needs is Needs.NOTHING:
            return "nothing"
        return f"{f'forward to {self.forward_to}' if self.forward_to else self.needs}, P{self.priority}"


@dataclass(frozen=True, slots=True)
class StrategyVerdict:
    """What the loop's strategies made of a mail. What they left as it was is empty here."""

    reader: str  # whose reading they were shown
    rules: str  # stands for their versions and options; empty if one of them failed
    strategy: str | None = None  # the last that changed anything
    needs: Needs | None = None
    priority: int | None = None
    why: str = ""
    forward_to: str | None = None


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
