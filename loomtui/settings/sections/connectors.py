"""`[connectors.NAME]` and `[mcp.NAME]`."""

from typing import Any

from loomtui.settings.sections.base import Section

# Each kind of connector checks its own table, since other packages can add kinds.
ConnectorTable = dict[str, Any]


class McpServerConfig(Section, frozen=True):
    command: tuple[str, ...] = ()
    url: str | None = None
