"""`[connectors.NAME]` and `[mcp.NAME]`."""

from typing import Annotated, Any

import msgspec

from loomtui.settings.sections.base import Section

# Each kind of connector checks its own table, since other packages can add kinds.
ConnectorTable = dict[str, Any]


class McpServerConfig(Section, frozen=True):
    """In `url`, `env` and `headers`, `${NAME}` stands for the secret of that name."""

    command: tuple[str, ...] = ()
    url: str | None = None
    env: dict[str, str] = msgspec.field(default_factory=dict)
    headers: dict[str, str] = msgspec.field(default_factory=dict)
    read_only: tuple[str, ...] = ()  # tools that the user vouches for, whatever the server says of them
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 60

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
