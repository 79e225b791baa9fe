"""What the mail connector needs of a place that holds mail. The methods block."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from loomtui.connectors.protocol import Cursor

Role = Literal["sent", "drafts"]

BATCH = 50  # messages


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

    def save(self, role: Role, data: bytes) -> None: ...

    def holds(self, role: Role, message_id: str) -> bool: ...
