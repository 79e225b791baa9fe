"""The working context: the small, true picture that a run starts from."""

import re
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.text import one_line

_FENCE = re.compile(r"<(?=[\s/]{0,20}data)", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: str | None = None
    text: str  # its line in the context
    basis: str | None = None
    date: datetime | None = None
    source: str | None = None
    reason: str  # why it was chosen
    score: float | None = None  # how well it matches the task, if recall found it


@dataclass(frozen=True, slots=True)
class Section:
    name: str  # goals, tasks, evidence, outside, permissions or write_back
    title: str
    items: tuple[Item, ...]
    tokens: int

    @property
    def text(self) -> str:
        return "\n".join([f"# {self.title}", *(item.text for item in self.items)]) if self.items else ""


@dataclass(frozen=True, slots=True)
class LeftOut:
    id: str | None
    section: str
    reason: str


@dataclass(frozen=True, slots=True)
class WorkingContext:
    text: str
    tokens: int
    sections: tuple[Section, ...]
    left_out: tuple[LeftOut, ...] = ()

    @property
    def ids(self) -> list[str]:
        return [item.id for section in self.sections for item in section.items if item.id]


def fenced(text: str, width: int = 600) -> str:
    """Outside text on one line, inside a fence that it cannot close."""
    return f"<data>{_FENCE.sub('‹', one_line(text, width))}</data>"
