"""The people and projects that claims bear on."""

from dataclasses import dataclass
from typing import Literal

EntityKind = Literal["person", "project"]


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    kind: EntityKind
    name: str
    aliases: tuple[str, ...] = ()
    claims: int = 0
