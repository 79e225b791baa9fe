"""Knows every tool, and carries out the calls that have passed the gate."""

import asyncio
import re
import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from loomtui.clients.mcp import McpClient, McpTool
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import LoomError, NotFound, Refused
from loomtui.domain.text import count, one_line, storable
from loomtui.runtime.chat.tools import memory, offers, outside
from loomtui.runtime.chat.tools.tool import Act, Caller, Result, Tool
from loomtui.settings.sections.connectors import McpServerConfig

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

# To add a tool, write an `Act` or an `Offer` and name it here. Where room is short, the last go first.
BUILT_IN = [
    Tool.of("memory_search", memory.Search),
    Tool.of("memory_remember", memory.Remember),
    Tool.of("draft_mail", offers.DraftMail),
    Tool.of("fetch_page", outside.FetchPage),
    Tool.of("propose_card", offers.ProposeCard),
]
_READ_FILE = Tool.of("read_file", outside.ReadFile)
_INGEST = Tool.of("ingest", memory.Ingest)
_RETRY_SECONDS = 120


class _McpCall(Act):
    server: str
    client: McpClient
    tool: McpTool
    arguments: dict[str, Any]

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        return "tool.read" if self.tool.read_only else "tool.mcp", f"{self.server}.{self.tool.name}"

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        result = await self.client.call(self.tool.name, self.arguments)
        if result.failed:
            raise LoomError(f"The tool reported an error: {one_line(result.text, 1000)}")
        return await outside.recorded(runtime, self.server, self.tool.name, result.text, caller)


class _Server:
    """One MCP server. Its tools are listed once; after a failure it is left alone for a while."""

    def __init__(self, name: str, config: McpServerConfig, client: McpClient) -> None:
        self.name, self.config, self.client = name, config, client
        self.tools: list[Tool] = []
        self.problem: str | None = None
        self._ask_again = 0.0

    async def refresh(self) -> None:
        if time.monotonic() < self._ask_again:
            return
        try:
            self.tools, self.problem = [self._tool(tool) for tool in await self.client.tools()], None
        except LoomError as error:
            self.problem = f"The tools of {self.name} are missing. {error}"
        self._ask_again = time.monotonic() + _RETRY_SECONDS if self.problem else float("inf")

    def _tool(self, tool: McpTool) -> Tool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{self.name}__{tool.name}")[:64]
        parse = partial(_McpCall, self.name, self.client, tool)
        return Tool(name, storable(tool.description[:1000]), tool.schema, tool.read_only, parse)


class ToolActor:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._servers: dict[str, _Server] = {}

    def own_tools(self) -> list[Tool]:
        if folders := self._runtime.settings.config.tools.folders:
            return [*BUILT_IN, replace(_READ_FILE, description=f"{_READ_FILE.description[:-1]}: {', '.join(folders)}")]
        return BUILT_IN

    async def mcp_tools(self) -> tuple[list[Tool], list[str]]:
        """Those of every configured server, and a line for each server that did not answer."""
        configs = self._runtime.settings.config.mcp
        for name in [name for name, server in self._servers.items() if configs.get(name) != server.config]:
            await self._servers.pop(name).client.close()
        for name in configs.keys() - self._servers.keys():
            self._servers[name] = _Server(name, configs[name], McpClient(configs[name], self._runtime.secrets))
        servers = [self._servers[name] for name in configs]
        await asyncio.gather(*(server.refresh() for server in servers))
        return [tool for server in servers for tool in server.tools], [s.problem for s in servers if s.problem]

    async def find(self, name: str) -> Tool:
        tools = (await self.mcp_tools())[0] if "__" in name else [*self.own_tools(), _INGEST]
        if found := next((tool for tool in tools if tool.name == name), None):
            return found
        raise NotFound(f"There is no tool {one_line(name, 64)!r}.")

    async def act(self, action: Action, key: str) -> Receipt:
        try:
            name, arguments = action.payload["tool"], msgspec.convert(action.payload["arguments"], dict[str, Any])
            caller = msgspec.convert(action.payload.get("caller", {}), Caller)
        except (KeyError, msgspec.ValidationError):
            raise Refused("This action is not a tool call.") from None
        call = (await self.find(str(name))).parse(arguments)
        # Anyone can propose an action, so the gate's word counts only for the call that it really was.
        if not isinstance(call, Act) or call.reach(self._runtime) != (action.kind, action.target):
            raise Refused("This call does not do what its action says.")
        result = await call.run(self._runtime, caller)
        detail = f"{name} answered with {count(len(result.text), 'character')}."
        return Receipt(Outcome.VERIFIED, detail, reference=result.reference, result=result.text)

    async def verify(self, action: Action, key: str) -> Receipt:
        return Receipt(Outcome.UNVERIFIED, "A tool's answer is the only proof of its call.")

    async def close(self) -> None:
        for server in self._servers.values():
            await server.client.close()
