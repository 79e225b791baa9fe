"""`[me]`, `[store]`, `[memory]` and `[app]`."""

from typing import Literal
from zoneinfo import ZoneInfo

from loomtui.settings.sections.base import Section


class MeConfig(Section, frozen=True):
    name: str = ""
    addresses: tuple[str, ...] = ()
    timezone: str | None = None

    def __post_init__(self) -> None:
        try:
            if self.timezone:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"`timezone` {self.timezone!r} is unknown; use a name such as Europe/Berlin") from None

    def owns(self, address: str) -> bool:
        """`sam+shop@example.com` reaches `sam@example.com`."""
        name, _, domain = address.lower().rpartition("@")
        return any(own.lower() in (address.lower(), f"{name.partition('+')[0]}@{domain}") for own in self.addresses)


class StoreConfig(Section, frozen=True):
    key_command: str | None = None  # prints the passphrase


class MemoryConfig(Section, frozen=True):
    kinds: tuple[str, ...] = ()  # claim kinds beyond the built-in ones


class AppConfig(Section, frozen=True):
    theme: str = "loom-dark"
    alert: Literal["off", "bell", "notify"] = "off"  # for an urgent card
