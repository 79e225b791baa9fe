"""What one part of the app asks of another. They bubble up to the app."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class ItemRequested(Message):
    """Show a person or a meeting on its page, a card in the cards pane, and anything else in the memory pane."""

    id: str
    edit: bool = False  # with the card's draft open in the editor


class ItemClosed(Message):
    """The user has backed out of what they were shown."""


@dataclass
class MailRequested(Message):
    """Write a mail: a new one, a reply or a forward. A mail is named by the id of its record, or of its card."""

    reply_to: str | None = None
    forward: str | None = None
    sender_only: bool = False
    to: tuple[str, ...] = ()  # of a new one
    subject: str = ""


@dataclass
class ThreadRequested(Message):
    """Show the whole thread of a mail, by the id of its record or of its card."""

    id: str


@dataclass
class FilesRequested(Message):
    """Ingest what this typed path names, in the background, with progress."""

    typed: str


@dataclass
class CountChanged(Message):
    """A pane's number, shown in its title and tab."""

    count: int


class SettingsChanged(Message):
    """The config was changed, so the theme and keys may have."""
