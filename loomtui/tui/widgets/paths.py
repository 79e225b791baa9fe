"""Completing and matching the paths that the user types."""

import asyncio
import glob
from itertools import takewhile
from pathlib import Path

from textual.suggester import Suggester

from loomtui.domain.text import inert


class PathCompleter(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        found = await asyncio.to_thread(_completed, value)
        return found if found and inert(found) == found else None  # A suggestion is drawn as it is.


def _completed(typed: str) -> str | None:
    """As far as all the names that start this way agree."""
    if not (names := matching_paths(glob.escape(typed) + "*")):
        return None
    agreed = sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))
    rest = names[0][len(_expanded(typed)) : agreed]
    return typed + rest + ("/" if len(names) == 1 and Path(names[0]).is_dir() else "")


def _expanded(typed: str) -> str:
    return str(Path.home()) + typed[1:] if typed == "~" or typed.startswith("~/") else typed


def matching_paths(pattern: str) -> list[str]:
    return sorted(glob.glob(_expanded(pattern)))  # noqa: PTH207  (Path.glob takes no absolute pattern)
