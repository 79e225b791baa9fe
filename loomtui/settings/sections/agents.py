"""`[serve]`, `[plugin]`, `[projects.NAME]` and `[agents.NAME]`."""

from typing import Annotated

from msgspec import Meta

from loomtui.settings.sections.base import Section

# Each names an installed program, so that starting one downloads nothing.
PRESETS = {
    "claude-code": ("claude-agent-acp",),
    "codex": ("codex-acp",),
    "hermes": ("hermes", "acp"),
    "openclaw": ("openclaw", "acp"),
    "opencode": ("opencode", "acp"),
}


class ServeConfig(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 7466
    allowed_hosts: tuple[str, ...] = ()  # names in the Host header, beyond those of loopback
    allowed_origins: tuple[str, ...] = ()
    notify: tuple[str, ...] = ()  # Apprise addresses that are told of grave cards; `${NAME}` stands for a secret


class PluginConfig(Section, frozen=True):
    keep_outcomes: bool = False  # read a coding conversation's transcript when it ends


class ProjectConfig(Section, frozen=True):
    folders: tuple[str, ...] = ()  # an agent that works in one of these is in this project


class AgentConfig(Section, frozen=True):
    command: tuple[str, ...] = ()  # by default, the preset of the same name
    folder: str | None = None  # where it works; by default, an empty folder of its own
    secrets: tuple[str, ...] = ()  # passed to it as environment variables
    timeout: Annotated[float, Meta(gt=0)] = 300  # seconds of silence; waiting for your ruling does not count
    context_window: Annotated[int, Meta(ge=1024)] = 32_000
    remote: bool = True  # whether local-only material is kept from it
