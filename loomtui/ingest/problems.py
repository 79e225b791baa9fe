"""What could not be read, and why."""

from dataclasses import dataclass

from loomtui.domain.errors import BadInput


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    reason: str


class Unreadable(BadInput):
    """A reader gives up on a file or on one part of it. The message completes a sentence that starts with its name."""
