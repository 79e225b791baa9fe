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

    @property
    def addresses(self) -> list[str]:
        return [name.lower() for name in (self.name, *self.aliases) if "@" in name and " " not in name]
