"""`[me]`, `[store]`, `[memory]` and `[app]`."""

from datetime import time
from typing import Literal
from zoneinfo import ZoneInfo

from loomtui.domain.agenda import WorkingHours
from loomtui.settings.sections.base import Section

_DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


class MeConfig(Section, frozen=True):
    name: str = ""
    addresses: tuple[str, ...] = ()
    timezone: str | None = None
    working_hours: str = "09:00-17:00"  # the times that are offered to other people
    working_days: tuple[str, ...] = _DAYS[:5]

    def __post_init__(self) -> None:
        if self.hours.end <= self.hours.start:
            raise ValueError("`working_hours` must end after they start")
        try:
            if self.timezone:
                ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"`timezone` {self.timezone!r} is unknown; use a name such as Europe/Berlin") from None

    @property
    def hours(self) -> WorkingHours:
        try:
            start, end = (time.fromisoformat(part.strip().zfill(5)) for part in self.working_hours.split("-"))
            return WorkingHours(start, end, frozenset(_DAYS.index(name[:3].lower()) for name in self.working_days))
        except ValueError:
            raise ValueError('write `working_hours` like "09:00-17:00", and `working_days` like ["mon"]') from None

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
