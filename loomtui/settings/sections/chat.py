"""`[chat]`, `[tools]` and `[sandbox]`."""

from loomtui.settings.sections.base import Section


class ChatConfig(Section, frozen=True):
    strategy: str = "recall"


class ToolsConfig(Section, frozen=True):
    folders: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()


class SandboxConfig(Section, frozen=True):
    seconds: float = 10
