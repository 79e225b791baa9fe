"""Records: what was said or written, verbatim, with its source, author and time."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from loomtui.domain.actions import Action
from loomtui.domain.plain import PRIVATE

BY_MAIL = "Came by mail from "  # begins the last line of an event that was attached to a mail


class Layer(StrEnum):
    RAW = "raw"
    SUMMARIES = "summaries"
    INTERPRETATION = "interpretation"
    KNOWLEDGE = "knowledge"


class Voice(StrEnum):
    """Whose word something is. A weaker voice never displaces a stronger."""

    USER = "user"
    OUTSIDE = "outside"
    INFERENCE = "inference"

    @property
    def rank(self) -> int:
        return {Voice.INFERENCE: 0, Voice.OUTSIDE: 1, Voice.USER: 2}[self]


@dataclass(frozen=True, slots=True)
class Mail:
    """A mail's headers. Addresses are bare and in lower case; message ids keep their angle brackets."""

    sender: str = ""
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    reply_to: str | None = None
    message_id: str | None = None
    in_reply_to: str | None = None
    references: tuple[str, ...] = ()
    bulk: bool = False  # a list, a newsletter, a bounce or an automatic reply
    sent: bool = False  # found in the user's own sent folder, which a From header cannot prove
    quoted: str = ""  # all in its body that the sender did not write: earlier mail, and a gateway's warning
    attachments: tuple[str, ...] = ()
    invitation: bool = False  # it carries an invitation, or an answer to one, which has a record of its own
    # In sent mail, each recipient's address with the name that the user gave them.
    names: tuple[tuple[str, str], ...] = field(default=(), metadata=PRIVATE)

    def name_of(self, recipient: str) -> str:
        return dict(self.names).get(recipient, "")


@dataclass(frozen=True, slots=True)
class Event:
    """One occurrence of a calendar event."""

    uid: str
    start: datetime | None = None
    end: datetime | None = None
    all_day: bool = False
    recurring: bool = False
    cancelled: bool = False
    sequence: int = 0
    location: str | None = None
    organizer: str | None = None
    attendees: dict[str, str] = field(default_factory=dict)  # address -> answer, such as "needs-action"
    # The user's own answer: "accepted", "declined", "tentative" or "needs-action". None if they are not a guest.
    response: str | None = None
    busy: bool = True  # false for an event that is marked as leaving the time free

    def with_response(self, is_mine: Callable[[str], bool]) -> "Event":
        """Fills in `response`. Of two addresses of the user's, the one that has answered counts."""
        answers = [answer for address, answer in self.attendees.items() if is_mine(address)]
        given = [answer for answer in answers if answer != "needs-action"]
        return replace(self, response=next(iter(given or answers), None))


@dataclass(frozen=True, slots=True)
class Request:
    """An outside system's own statement that something waits for the user, such as a review."""

    type: str  # a card type
    why: str
    open: bool = True
    due: datetime | None = None
    action: Action | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A record that is not stored yet: what readers and connectors produce."""

    text: str
    layer: Layer = Layer.RAW
    kind: str = "message"  # message, mail, event, turn, tool, passage, row, commit, digest, ...
    voice: Voice = Voice.OUTSIDE
    # Its id in its source. A later entry with the same id and thread replaces this one.
    source_id: str | None = None
    thread: str | None = None
    author: str | None = None
    time: datetime | None = None
    title: str | None = None  # a subject, or a document's name
    place: str | None = None  # a heading path or a page
    mail: Mail | None = None
    event: Event | None = None
    request: Request | None = None
    meta: dict[str, Any] = field(default_factory=dict)  # JSON values only: front matter, links, tags


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Entry):
    id: str
    source: str  # a path, or a name such as "chat" or "mail:work"
    learned: datetime
    local_only: bool = False
    retired: bool = False  # its source has since changed or dropped it; kept, but out of recall

    @property
    def when(self) -> datetime:
        """Its own time where the source gives one, otherwise when it was read."""
        return self.time or self.learned


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    name: str
    records: int
    local_only: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A record or a claim that recall found."""

    id: str
    layer: Layer
    text: str
    author: str | None
    time: datetime | None
    source: str
    source_id: str | None
    score: float
    outdated: bool = False
    replaced_by: str | None = None  # the claim that holds instead
    kind: str = ""
    title: str | None = None
    place: str | None = None
    thread: str | None = None
    basis: str | None = None  # claims only
    status: str | None = None  # claims only
    local_only: bool = False
    # An outdated note without its outdated lines, if the query is after the rest.
    holding: str = field(default="", metadata=PRIVATE)
    # The text to pass on: of a long record the part that matched, with "…" where it is cut.
    passage: str = ""
    match_at: int = field(default=0, metadata=PRIVATE)  # where in it to start, with room for only a few lines

    def __post_init__(self) -> None:
        object.__setattr__(self, "passage", self.passage or self.holding or self.text)

    @property
    def misleading(self) -> bool:
        return self.outdated and not self.holding
