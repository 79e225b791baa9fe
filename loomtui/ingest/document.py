"""What a reader is given: a file on disk, a member of an archive or an attachment, all alike."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import lru_cache
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO

from loomtui.ingest import limits
from loomtui.ingest.problems import Problem, Unreadable

Opener = Callable[[], IO[bytes]]


@dataclass(slots=True)
class Allowance:
    """Bytes that may still be unpacked. Everything inside one file draws on the same allowance."""

    left: int

    @classmethod
    def of(cls, size: int) -> "Allowance":
        return cls(max(size * limits.EXPANSION, limits.FREE_EXPANSION))

    def spend(self, size: int) -> None:
        if size > self.left:
            raise Unreadable(f"unpacks to more than {limits.EXPANSION} times its size; unpack it yourself to read it")
        self.left -= size


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    name: str  # a path; what lies inside a file continues that file's path
    size: int
    open: Opener
    zone: tzinfo  # for times that name none
    now: datetime
    allowance: Allowance
    depth: int = 0
    sent: bool = False  # it is, or is part of, a mail that the user sent
    # Opens a file that came with this one, by a path relative to this one's folder.
    beside: Callable[[str], IO[bytes]] | None = None
    shared: dict[str, object] = field(default_factory=dict)  # what readers of one archive work out only once

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def head(self, size: int = 8192) -> bytes:
        with self.open() as file:
            return file.read(size)

    def content(self, limit: int) -> bytes:
        if self.size > limit:
            raise limits.too_large(limit)
        with self.open() as file:
            return file.read(limit)

    def inner(self, name: str, size: int, open: Opener) -> "Document":
        if self.depth >= limits.NESTING:
            raise Unreadable(f"holds archives or attachments nested more than {limits.NESTING} deep")
        return replace(self, name=f"{self.name}/{name}", size=size, open=open, depth=self.depth + 1, beside=None)

    def json_beside(self, name: str) -> object:
        """The value in a file that came with this one, or `None` if it is absent or unreadable."""
        try:
            if self.beside:
                with self.beside(name) as file:
                    return _parsed(file.read(limits.TEXT))
        except (OSError, KeyError, ValueError, RecursionError):
            pass
        return None

    def problem(self, reason: object) -> Problem:
        return Problem(self.name, str(reason))


@lru_cache(maxsize=1)
def _parsed(data: bytes) -> object:
    """Thousands of files in a row may ask for the same neighbour."""
    return json.loads(data)


def in_memory(name: str, data: bytes, zone: tzinfo, now: datetime) -> Document:
    size = len(data)
    return Document(name=name, size=size, open=lambda: BytesIO(data), zone=zone, now=now, allowance=Allowance.of(size))
