"""What a connector is. Other packages import this module, so its names are public."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta

from loomtui.connectors.credentials import Credentials
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.records import Entry
from loomtui.domain.text import one_line
from loomtui.ingest.problems import Problem, Skipped
from loomtui.settings.sections.base import Section
from loomtui.settings.settings import Settings

Cursor = dict[str, Any]  # JSON values; empty on the first poll
# Settings that release 0.1.0 lacks. At their defaults, they must not make its cursors look like another set-up's.
_ADDED_LATER: dict[str, dict[str, object]] = {"mail": {"archive": True}, "github": {"days": 30}}


def ask(description: str, example: str = "", **limits: Any) -> Meta:
    """Annotates an option that the set-up form asks for."""
    return Meta(description=description, extra={"example": example}, **limits)


def note(description: str, **limits: Any) -> Meta:
    """Annotates an option that few people need."""
    return Meta(description=description, **limits)


class Options(Section, frozen=True, kw_only=True):
    """A `[connectors.NAME]` table. Each kind adds its own keys."""

    kind: str
    trust: Literal["observe", "draft", "ask", "auto"] = "observe"
    every_minutes: Annotated[float, note("Least time between two polls", ge=0, le=525_600)] = 0
    timeout: Annotated[float, note("Seconds to wait for the server", gt=0, le=3600)] = 20


@dataclass(frozen=True, slots=True)
class Files:
    """Files to read as `loomtui ingest` would, each as a source of its own."""

    changed: Sequence[Path]
    mine: bool = False
    prune: Path | None = None  # a folder from which files have gone


@dataclass(frozen=True, slots=True)
class Batch:
    """Stored in one transaction: either the entries and the cursor are both there, or neither is."""

    entries: Sequence[Entry]
    cursor: Cursor
    problems: Sequence[Problem] = ()
    ended: Sequence[str] = ()  # source ids of events and requests that the source no longer lists
    files: Files | None = None  # stored before the cursor moves

    @classmethod
    def of(cls, found: Iterable[Entry | Problem], cursor: Cursor) -> "Batch":
        everything = list(found)
        entries = [one for one in everything if isinstance(one, Entry)]
        return cls(entries, cursor, [one for one in everything if not isinstance(one, Entry | Skipped)])


@dataclass(frozen=True, slots=True)
class OwnAction:
    """A kind of action that a connector brings. It counts as outbound, so by default each one waits for approval."""

    name: str  # such as "tracker.close"
    will: str  # what Approve does, such as "close ticket {target}"; the payload's fields are filled in too


class Unanswered(LoomError):
    """The request left but no answer came, so the action may or may not have been done."""


class RateLimited(LoomError):
    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message)
        self.until = until


OptionsT = TypeVar("OptionsT", bound=Options)


class Connector(ABC, Generic[OptionsT]):
    """Subclasses import their libraries inside their methods, and keep blocking calls off the event loop."""

    about: ClassVar[str]  # one line for the list of kinds
    options_type: ClassVar[type[Options]] = Options
    secret_label: ClassVar[str | None] = None  # what set-up calls the secret, if there is one
    own_actions: ClassVar[Sequence[OwnAction]] = ()

    def __init__(self, name: str, options: OptionsT, settings: Settings, credentials: Credentials) -> None:
        self.name = name
        self.options = options
        self.settings = settings
        self.credentials = credentials

    @property
    def needs_secret(self) -> bool:
        """Whether set-up should ask for one, given these options."""
        return False

    @property
    def actions(self) -> frozenset[str]:
        """The kinds of action that it can carry out."""
        return frozenset(action.name for action in self.own_actions)

    @abstractmethod
    async def test(self) -> str:
        """Connect, change nothing, and say what was found. Raises if that fails."""

    @abstractmethod
    def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        """What is new since `cursor`. An entry that comes twice is stored once."""

    async def act(self, action: Action, key: str) -> Receipt:
        """Called only after the gate. `key` is the same on every try of one action. Raises if it was not done."""
        raise Refused(f"The connector {self.name} only reads.")

    async def verify(self, action: Action, key: str) -> Receipt:
        """Read the world back: verified if it is there, failed if it surely is not, otherwise unverified."""
        return Receipt(Outcome.UNVERIFIED, f"The connector {self.name} cannot read the result back.")

    async def in_inbox(self, since: datetime) -> set[str] | None:
        """For a mailbox: the Message-IDs of its inbox since then. The card of a mail that is not among them closes."""
        return None

    async def close(self) -> None:
        """Let go of whatever is kept between polls."""


def token(key: str) -> str:
    """An action's key in a form that is safe in a header, an address or a file name."""
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def message_id(key: str, sender: str) -> str:
    """The same on every try of one action, so that its result can be looked for before it is done again."""
    domain = sender.rpartition("@")[2]
    return f"<{token(key)}@{domain if domain and domain.isascii() else 'loomtui.invalid'}>"


def file_name(title: str) -> str:
    """A title as one harmless path component."""
    return " ".join(re.sub(r"[^\w ,'-]", " ", one_line(title, 60)).split()).lstrip("-") or "untitled"


def source_of(connector: Connector[Any]) -> str:
    return f"{connector.options.kind}:{connector.name}"


def setup_of(connector: Connector[Any]) -> object:
    """The settings that say what is read, and so what a cursor is good for."""
    options = msgspec.to_builtins(connector.options)
    for key, default in _ADDED_LATER.get(connector.options.kind, {}).items():
        if options[key] == default:
            del options[key]
    return {key: value for key, value in options.items() if key not in ("trust", "every_minutes", "timeout")}
