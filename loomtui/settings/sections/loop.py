"""`[loop]`."""

from loomtui.settings.sections.base import Section


class LoopConfig(Section, frozen=True):
    tick_minutes: int = 10
