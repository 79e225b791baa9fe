"""The people and projects that claims bear on."""

from dataclasses import dataclass
from typing import Literal

from loomtui.domain.text import folded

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


def is_short_for(name: str, full: str) -> bool:
    """ "Dan", "Whitlock" and "Whitlock, Dan" all fit "Dan Whitlock"."""
    words = words_of(name)
    return bool(words) and words <= words_of(full)


def words_of(name: str) -> set[str]:
    return set(folded(name).replace(",", " ").split())
