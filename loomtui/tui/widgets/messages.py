"""What one part of the app asks of another. They bubble up to the app."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class ItemRequested(Message):
    """Show a record, claim or person in the memory pane, or a card in the cards pane."""

    id: str


class ItemClosed(Message):
    """The user has backed out of what they were shown."""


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
