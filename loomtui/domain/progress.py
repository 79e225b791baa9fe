"""How long work tells a front end where it is."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Progress:
    label: str
    done: int = 0
    total: int | None = None

    def __str__(self) -> str:
        if self.total:
            return f"{self.label} {self.done:,}/{self.total:,}"
        return f"{self.label} {self.done:,}" if self.done else self.label


Report = Callable[[Progress], None]


def unreported(progress: Progress) -> None:
    """The `Report` of a caller that shows nothing."""
