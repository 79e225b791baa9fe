"""The user's standing word on how far loomtui may go by itself."""

from dataclasses import dataclass

from loomtui.domain.actions import Level

ANY = "*"


@dataclass(frozen=True, slots=True)
class Grant:
    """A level for one kind of action, on one target or on `ANY`."""

    kind: str
    target: str
    level: Level
    default: bool = False
