"""`[serve]` and `[agents.NAME]`."""

from loomtui.settings.sections.base import Section


class ServeConfig(Section, frozen=True):
    host: str = "127.0.0.1"


class AgentConfig(Section, frozen=True):
    command: tuple[str, ...] = ()
