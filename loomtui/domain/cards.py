"""Cards: the places where loomtui stops for a person to decide."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from loomtui.domain.actions import Action, Receipt
from loomtui.domain.letters import Envelope, is_mail
from loomtui.domain.plain import PRIVATE
from loomtui.domain.times import day, moment


class CardStatus(StrEnum):
    WAITING = "waiting"
    SNOOZED = "snoozed"
    FAILED = "failed"  # approved, but not done: it waits again, with its receipt
    APPROVED = "approved"
    SKIPPED = "skipped"
    MUTED = "muted"
    CLOSED = "closed"  # its cause went away


WAITING = frozenset({CardStatus.WAITING, CardStatus.FAILED})
OPEN = WAITING | {CardStatus.SNOOZED, CardStatus.MUTED}
BY_LEVEL = "authority"  # the channel of an approval that one of the user's levels gave
_SOON, _LATELY = 3, 7  # days before and after a date
_MATTERS, _GRAVE = 2.0, 3.5  # weights
MAIL, DOUBTS = "mail", "doubts"  # the proposers of cards for mail that asks, and for claims in doubt
GROUP = "group"  # the proposer of a card that stands for several others


@dataclass(frozen=True, slots=True)
class Choice:
    """One of several things that Approve can do."""

    label: str
    action: Action | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """A card that is not stored yet. It cannot say what Approve will do: the host reads that off its action."""

    title: str
    why: str
    type: str = "request"
    cause: str | None = None  # makes one card, ever. By default, the type, title and action together.
    evidence: tuple[str, ...] = ()  # ids of records and claims
    action: Action | None = None  # with neither this nor choices, Approve only acknowledges
    choices: tuple[Choice, ...] = ()  # in place of `action`; the first is the default
    due: datetime | None = None
    priority: int = 2  # before its due date and goal are counted
    weight: float | None = None  # how much hangs on it, from 0 to about 5; by default, what `priority` implies
    goal: str | None = None
    task: str | None = None  # moves on when the action is done
    sender: str | None = None  # whom it is grouped and muted by
    since: datetime | None = None  # when its cause arose
    series: str | None = None  # a newer cause updates the open card of its series, as in a mail thread

    @property
    def actions(self) -> list[Action]:
        return [action for action in (self.action, *(choice.action for choice in self.choices)) if action]


@dataclass(frozen=True, slots=True)
class Wording:
    """An action as the user is shown it. Together with the draft, it covers the whole payload."""

    will: str
    particulars: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    id: str
    type: str
    title: str
    status: CardStatus
    priority: int  # 0 is the most urgent
    due: datetime | None
    why: str
    evidence: tuple[str, ...]
    action: Action | None  # exactly what Approve does, the draft included
    draft: str | None
    stale: bool  # its evidence changed after it was made; look at it again before approving
    will: str = ""  # the action in words
    digest: str  # pass it back with an approval, to bind that to what was shown
    choices: tuple[Choice, ...] = ()
    choice: int | None = None  # which of them `action` is, counting from 1
    explicit: bool = False  # changes a goal, a core decision or authority: never approved in bulk
    overdue: bool = False
    goal: str | None = None
    sender: str | None = None
    who: str = ""  # the sender in a word, such as a first name
    proposer: str = ""
    drafter: str | None = None  # who wrote the draft: "user", a model, a strategy or an agent; none for stock words
    group: str | None = None  # the card that it is folded into
    run: str | None = None
    created: datetime
    changed: datetime
    until: datetime | None = None  # when a snoozed card returns, or an approved one leaves its undo window
    pending: bool = False  # approved, with no receipt yet
    note: str | None = None  # why it was skipped or closed
    receipt: Receipt | None = None
    raised: int = 0  # by the user, in steps; negative if they lowered it
    proposal: Proposal = field(metadata=PRIVATE)
    weight: float = field(default=0.0, metadata=PRIVATE)  # orders the cards of one priority
    grounds: str = field(default="", metadata=PRIVATE)  # a hash of its evidence as last seen
    wordings: tuple[Wording, ...] = field(default=(), metadata=PRIVATE)  # one for each choice, or one for `action`
    done_unasked: bool = field(default=False, metadata=PRIVATE)  # a small change, shown so that it can be undone

    def wording(self, choice: int | None = None) -> Wording:
        """Of the given choice, or else of what Approve does now."""
        return self.wordings[(choice or self.choice or 1) - 1]

    @property
    def envelope(self) -> Envelope | None:
        """Of its mail, if it has one, whichever choice is made."""
        actions = (self.action, *(choice.action for choice in self.choices))
        return next((Envelope.of(action) for action in actions if action and is_mail(action)), None)

    @property
    def answers(self) -> set[str]:
        """The Message-ID of the mail that it replies to, if it does."""
        return {str(id) for action in self.proposal.actions if (id := action.payload.get("in_reply_to"))}

    @property
    def is_group(self) -> bool:
        return self.proposer == GROUP

    @property
    def is_question(self) -> bool:
        """It offers choices, and none of them does anything."""
        return bool(self.choices) and not self.proposal.actions

    @property
    def open(self) -> bool:
        return self.status in OPEN

    @property
    def standing(self) -> str:
        """Where it stands, in a word. An action is called done only on a receipt that verifies it."""
        if self.status is CardStatus.APPROVED and (self.pending or self.receipt):
            return self.receipt.outcome if self.receipt else "pending"
        return "stale" if self.stale and self.status is CardStatus.WAITING else self.status

    def timing(self, now: datetime) -> str:
        """Its date in a few words, where it has one that matters."""
        if self.status is CardStatus.SNOOZED and self.until:
            return f"until {moment(self.until, now)}"
        if self.due is None or not self.open:
            return ""
        due = day(self.due, now)
        return f"overdue {due}" if self.overdue else "due today" if due == day(now, now) else f"due {due}"

    @property
    def urgency(self) -> tuple[int, float, float, int]:
        """Sorts the most urgent first."""
        return self.priority, -self.weight, self.due.timestamp() if self.due else float("inf"), int(self.id[1:])


def priority_of(proposal: Proposal, now: datetime, raised: int = 0) -> int:
    """P0 is what is grave, due today, lately overdue or proposed as P0. Serving a goal is a step up, at most to P1.

    A date counts for a step less where little hangs on it, so that lunch today does not top the list.
    """
    priority = min(3, max(1, proposal.priority - bool(proposal.goal)))
    slight = proposal.weight is not None and proposal.weight < _MATTERS
    if proposal.due:
        days = _days_left(proposal.due, now)
        if -_LATELY <= days <= 0:
            priority = int(slight)
        elif days <= _SOON:
            priority = min(priority, 1 + slight)
    grave = proposal.weight is not None and proposal.weight >= _GRAVE and not _long_overdue(proposal, now)
    if grave or proposal.priority <= 0:
        priority = 0
    return min(3, max(0, priority - raised))


def weight_of(proposal: Proposal, now: datetime, raised: int = 0) -> float:
    """What hangs on it, and more as its date nears. What is due today outranks what is long overdue."""
    weight = 3.5 - proposal.priority if proposal.weight is None else proposal.weight
    days = _days_left(proposal.due, now) if proposal.due else None
    if days == 0:
        weight += 1.5
    elif days is not None and -_LATELY <= days <= _SOON:
        weight += 1.0 if days <= 1 else 0.5
    return weight + 10 * raised


def _days_left(due: datetime, now: datetime) -> int:
    return (due.astimezone(now.tzinfo).date() - now.date()).days


def _long_overdue(proposal: Proposal, now: datetime) -> bool:
    return proposal.due is not None and _days_left(proposal.due, now) < -_LATELY


def is_overdue(due: datetime | None, now: datetime) -> bool:
    """A date without an hour is stored as midnight, and lasts the whole day."""
    if due is None:
        return False
    due = due.astimezone(now.tzinfo)
    return due.date() < now.date() if (due.hour, due.minute) == (0, 0) else due < now


def default_choice(choices: tuple[Choice, ...], *, drafted: bool) -> int | None:
    """The first, or once there is a draft, the first that uses it."""
    using = (n for n, choice in enumerate(choices, 1) if drafted and choice.action and "body" in choice.action.payload)
    return next(using, 1) if choices else None


def with_draft(action: Action | None, draft: str | None) -> Action | None:
    if action is None or draft is None or "body" not in action.payload:
        return action
    return replace(action, payload=action.payload | {"body": draft})


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal:
    """Something new since the last tick, for a strategy to judge."""

    id: str  # of the record or claim
    kind: str  # a record's kind, such as "mail", or "claim"
    what: str  # "added", or what happened to a claim, such as "superseded"
    text: str
    title: str | None = None
    author: str | None = None
    source: str | None = None
    time: datetime | None = None
    local_only: bool = False


@dataclass(frozen=True, slots=True)
class Ruling:
    """One of the user's gestures on a card."""

    card: str
    what: str  # approve, edit, later or skip
    channel: str  # app, command or script; "authority" where a level that the user set approved it
    time: datetime
    undone: bool = False
    number: int = field(default=0, metadata=PRIVATE)
    before: str = field(default="", metadata=PRIVATE)  # JSON: what undoing it restores


@dataclass(frozen=True, slots=True)
class Evidence:
    """A record or claim as a card or a task shows it."""

    id: str
    label: str  # what is out of the ordinary about it, such as "hypothesis" or "superseded by c9"
    text: str
    author: str | None
    time: datetime
    source: str
    bearing: str | None = None  # supports, weakens or revises
    is_mail: bool = field(default=False, metadata=PRIVATE)  # or quotes one

    def credit(self, now: datetime) -> str:
        """Who said it and when. With no author, where it is from."""
        who = (self.author or "").partition(" <")[0] or self.source
        return ", ".join(filter(None, (who, day(self.time, now), self.label)))

    def heading(self, now: datetime) -> str:
        return " · ".join(filter(None, (self.bearing, self.credit(now), self.author and self.source)))


@dataclass(frozen=True, slots=True)
class Version:
    """One version of a draft or a plan."""

    number: int
    text: str
    author: str
    time: datetime
    evidence: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Mute:
    """Keeps cards out of the list. They are still made, so lifting it loses nothing."""

    field: str  # "sender" or "type"
    value: str
    since: datetime
