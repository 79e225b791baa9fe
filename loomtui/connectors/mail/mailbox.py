"""What the mail connector needs of a place that holds mail. The methods block."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from loomtui.connectors.protocol import Cursor

Role = Literal["sent", "drafts"]

BATCH = 50  # messages
MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")


@dataclass(frozen=True, slots=True)
class Fetched:
    place: str  # for a message about it
    data: bytes
    sent: bool
    received: datetime | None = None
    whole: bool = True  # past the size limit only the headers are fetched


class Mailbox(Protocol):
    def describe(self) -> str: ...

    def news(self, cursor: Cursor, now: datetime) -> Iterator[tuple[list[Fetched], Cursor]]:
        """Sent mail comes first, so that no question is seen without the answer that it already has."""

    def inbox_headers(self, since: datetime) -> Iterator[bytes]:
        """The headers, or at least the Message-ID, of each mail that is still in the folders that are watched."""

    def save(self, role: Role, data: bytes) -> None: ...

    def holds(self, role: Role, message_id: str) -> bool: ...

    def original(self, message_id: str) -> bytes | None:
        """A mail as it came, from any folder that is read, or from the archive."""

    def in_inbox(self, message_ids: list[str]) -> set[str]: ...

    def archive(self, message_ids: list[str], *, back: bool = False) -> list[str]:
        """Moves these from the inbox to the archive, or back. Gives those that it found and moved."""
