"""Versions of a strategy that loaded, kept so that a broken save has one to fall back on, also after a restart."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from loomtui.domain.errors import BadInput, LoomError
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.worker.wire import Description, Load
from loomtui.settings.paths import write_private
from loomtui.strategy.options import Value

KEPT = 30


def version_of(code: Load) -> str:
    """An edit of a module that it imports makes a new version too."""
    return hashlib.sha256("\0".join([code.source, *code.modules.values()]).encode()).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Version:
    name: str
    id: str
    file: str
    source: str
    description: Description
    loaded: datetime
    modules: dict[str, str] = field(default_factory=dict)

    @property
    def code(self) -> Load:
        return Load(self.file, self.source, self.modules)

    @property
    def all_source(self) -> str:
        return "\n".join([self.source, *self.modules.values()])

    @property
    def mistakes(self) -> list[StrategyError]:
        return [StrategyError(self.file, line, problem) for line, problem in self.description.mistakes.items()]

    def __str__(self) -> str:
        return f"{self.name}@{self.id}"

    def values(self, saved: dict[str, Any]) -> dict[str, Value]:
        """Each option's saved value, or its default where an edit has made the saved one unfit."""
        values = {name: option.default for name, option in self.description.options.items()}
        for name in values.keys() & saved.keys():
            with suppress(BadInput):
                values[name] = self.description.options[name].parse(saved[name])
        return values

    def parse(self, typed: dict[str, Any]) -> dict[str, Value]:
        """Options as the user gave them, checked."""
        options, values = self.description.options, {}
        for name, given in typed.items():
            if name not in options:
                raise BadInput(f"{self.name} has no option {name!r}. It has: {', '.join(options) or 'none'}.")
            try:
                values[name] = options[name].parse(given)
            except BadInput as error:
                raise BadInput(f"Option {name}: {error}") from None
        return values


class Versions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, name: str) -> list[Version]:
        """Newest first."""
        try:
            return msgspec.json.decode((self._folder / f"{name}.json").read_bytes(), type=list[Version])
        except (OSError, msgspec.DecodeError):
            return []

    def keep(self, version: Version) -> None:
        others = [other for other in self.of(version.name) if other.id != version.id]
        with suppress(LoomError):  # On a full disk the strategy still runs.
            write_private(self._folder / f"{version.name}.json", msgspec.json.encode([version, *others][:KEPT]))
