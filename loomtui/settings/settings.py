"""The paths, config and clock that one process works with."""

from collections.abc import Mapping
from typing import Any

from loomtui.settings.clock import Clock
from loomtui.settings.config import parse_config, read_config_text
from loomtui.settings.paths import Paths, write_private


class Settings:
    """Read `config` at the moment of use: it is replaced whenever the file is changed through here or reloaded."""

    def __init__(self, paths: Paths | None = None) -> None:
        self.paths = paths or Paths.find()
        self.config, self._tables = parse_config(read_config_text(self.paths.config), self.paths.config)
        self.clock = Clock(self.config.me.timezone)

    @property
    def first_run(self) -> bool:
        return "me" not in self._tables

    def reload(self) -> None:
        self.config, self._tables = parse_config(read_config_text(self.paths.config), self.paths.config)
        self.clock.move_to_zone(self.config.me.timezone)

    def update(self, changes: Mapping[str, Any]) -> None:
        """Set dotted keys such as `model.name`; `None` removes one. Comments stay, and a bad value changes nothing."""
        import tomlkit

        document = tomlkit.parse(read_config_text(self.paths.config))
        for dotted, value in changes.items():
            *tables, key = dotted.split(".")
            table: Any = document
            for name in tables:
                table = table.get(name, {}) if value is None else table.setdefault(name, {})
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        text = tomlkit.dumps(document)
        parse_config(text, self.paths.config)
        write_private(self.paths.config, text)
        self.reload()
