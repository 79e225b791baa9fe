"""The tools of the user's MCP servers, as operations for chat."""

import asyncio
import re
import time
from typing import Any

from loomtui.clients.mcp import McpClient, McpTool
from loomtui.domain.errors import LoomError
from loomtui.domain.guests import Scope
from loomtui.domain.text import one_line, storable
from loomtui.operations.operation import Operation
from loomtui.operations.web import Fetched, recorded
from loomtui.run.run import Run
from loomtui.settings.sections.connectors import McpServerConfig
from loomtui.settings.settings import Settings
from loomtui.store.secrets import Secrets

_RETRY_SECONDS = 120
_Tool = Operation[dict[str, Any], Fetched]


class McpTools:
    def __init__(self, settings: Settings, secrets: Secrets) -> None:
        self._settings = settings
        self._secrets = secrets
        self._servers: dict[str, _Server] = {}

    async def listed(self) -> tuple[list[_Tool], list[str]]:
        """Those of every configured server, and a line for each server that did not answer."""
        configs = self._settings.config.mcp
        for name in [name for name, server in self._servers.items() if configs.get(name) != server.config]:
            await self._servers.pop(name).client.close()
        for name in configs.keys() - self._servers.keys():
            self._servers[name] = _Server(name, configs[name], McpClient(configs[name], self._secrets))
        servers = [self._servers[name] for name in configs]
        await asyncio.gather(*(server.refresh() for server in servers))
        return [tool for server in servers for tool in server.tools], [s.problem for s in servers if s.problem]

    async def close(self) -> None:
        for server in self._servers.values():
            await server.client.close()


class _Server:
    """Its tools are listed once. After a failure it is left alone for a while."""

    def __init__(self, name: str, config: McpServerConfig, client: McpClient) -> None:
        self.name, self.config, self.client = name, config, client
        self.tools: list[_Tool] = []
        self.problem: str | None = None
        self._ask_again = 0.0

    async def refresh(self) -> None:
        if time.monotonic() < self._ask_again:
            return
        try:
            self.tools, self.problem = [self._operation(tool) for tool in await self.client.tools()], None
        except LoomError as error:
            self.problem = f"The tools of {self.name} are missing. {error}"
        self._ask_again = time.monotonic() + _RETRY_SECONDS if self.problem else float("inf")

    def _operation(self, tool: McpTool) -> _Tool:
        async def call(run: Run, arguments: dict[str, Any]) -> Fetched:
            result = await self.client.call(tool.name, arguments)
            if result.failed:
                raise LoomError(f"The tool reported an error: {one_line(result.text, 1000)}")
            return await recorded(run, self.name, tool.name, result.text)

        return Operation(
            name=re.sub(r"[^A-Za-z0-9_-]", "_", f"{self.name}__{tool.name}")[:64],
            scope=Scope.READ if tool.read_only else Scope.PROPOSE,
            description=storable(tool.description[:1000]),
            schema=tool.schema,
            parse=dict,
            run=call,
            words=Fetched.words,
            reach=lambda settings, args: ("tool.read" if tool.read_only else "tool.mcp", f"{self.name}.{tool.name}"),
            rank=25,
            for_guests=False,
        )
