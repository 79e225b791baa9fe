"""The only source of the current time."""

import os
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo

from loomtui.domain.errors import BadInput


class Clock:
    def __init__(self, timezone: str | None = None) -> None:
        self._timezone = timezone
        self._fixed: datetime | None = None
        if typed := os.environ.get("LOOMTUI_NOW"):
            try:
                self.set(datetime.fromisoformat(typed))
            except ValueError:
                raise BadInput(f"LOOMTUI_NOW is {typed!r}, not an ISO time such as 2026-02-03T09:00+01:00.") from None

    @cached_property
    def zone(self) -> tzinfo:
        if self._timezone:
            return ZoneInfo(self._timezone)
        import tzlocal

        try:
            return tzlocal.get_localzone()
        except (LookupError, ValueError):
            return datetime.now(UTC).astimezone().tzinfo or UTC

    def now(self) -> datetime:
        """The time in the user's zone."""
        return (self._fixed or datetime.now(UTC)).astimezone(self.zone)

    @property
    def stopped(self) -> bool:
        """Whether the time was set. It then stands still, so nothing may wait for it to pass."""
        return self._fixed is not None

    def set(self, time: datetime) -> None:
        self._fixed = time if time.tzinfo else time.replace(tzinfo=self.zone)

    def move_to_zone(self, timezone: str | None) -> None:
        self._timezone = timezone
        self.__dict__.pop("zone", None)
