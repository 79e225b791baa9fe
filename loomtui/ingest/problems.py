"""What could not be read, and why."""

from dataclasses import dataclass

from loomtui.domain.errors import BadInput


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Skipped(Problem):
    """Something that was left out on purpose, which is no failure."""

    part: str | None = None  # what it is, such as "mail", if it is one of many in its file
    source_id: str | None = None  # by which to withdraw it, if it was read before


class Unreadable(BadInput):
    """A reader gives up on a file or on one part of it. The message completes a sentence that starts with its name."""
