"""`resume` and the briefs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

_MARKUP = re.compile(r"([\\`*_<>~&]|\[(?![a-z]\d+\])|(?<=\])\(|^[#+-])")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    title: str
    lines: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Overview:
    name: str
    title: str
    parts: tuple[Part, ...]
    empty: bool  # there is nothing worth saying
    text: str  # Markdown, in which remembered text is only text

    @classmethod
    def of(cls, name: str, title: str, parts: Iterable[Part], *, empty: bool) -> "Overview":
        parts = tuple(parts)
        text = _written(title, parts, lambda heading: f"**{heading}**", lambda line: _MARKUP.sub(r"\\\1", line))
        return cls(name, title, parts, empty, "" if empty else text)

    @property
    def plain(self) -> str:
        return "" if self.empty else _written(self.title, self.parts, str, str)


def _written(title: str, parts: Iterable[Part], heading: Callable[[str], str], escape: Callable[[str], str]) -> str:
    paragraphs = [title]
    for part in parts:
        if lines := [f"- {escape(line.text)}{f' [{line.id}]' if line.id else ''}" for line in part.lines]:
            paragraphs.append("\n".join([heading(part.title), *lines]))
    return "\n\n".join(paragraphs)


@dataclass(frozen=True, slots=True)
class Brief:
    """What a scheduled brief or job had to say, as it is kept."""

    number: int
    name: str
    time: datetime
    text: str
    read: bool
