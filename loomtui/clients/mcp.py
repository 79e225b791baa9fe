"""A connection to one MCP server, on stdio or HTTP, through the official SDK."""

import asyncio
import json
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from loomtui.clients.failures import explain
from loomtui.clients.tls import require_tls
from loomtui.domain.errors import LoomError, NotFound
from loomtui.domain.text import one_line
from loomtui.settings.sections.connectors import McpServerConfig
from loomtui.store.secrets import Secrets

if TYPE_CHECKING:
    from mcp import Client

T = TypeVar("T")
_MOST_PAGES = 100


class McpError(LoomError):
    """The server could not be reached or did not answer."""


@dataclass(frozen=True, slots=True)
class McpTool:
    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool  # the user lists it under `read_only`
    claims_read_only: bool  # the server says so, which proves nothing


@dataclass(frozen=True, slots=True)
class McpResult:
    text: str
    data: Any = None  # the structured result, if the tool gives one
    failed: bool = False  # the tool ran and reported an error


class McpClient:
    """Connects on first use, and again after the server has died."""

    def __init__(self, config: McpServerConfig, secrets: Secrets) -> None:
        self._config = config
        self._secrets = secrets
        self._revealed: set[str] = set()
        self._session: tuple[asyncio.Task[None], asyncio.Future[Client], asyncio.Event] | None = None

    async def tools(self) -> list[McpTool]:
        tools: list[McpTool] = []
        cursor: str | None = None
        for _ in range(_MOST_PAGES):
            page = await self._ask(lambda client: client.list_tools(cursor=cursor))
            for tool in page.tools:
                hint = bool(tool.annotations and tool.annotations.read_only_hint)
                vouched = tool.name in self._config.read_only
                tools.append(McpTool(tool.name, tool.description or "", tool.input_schema, vouched, hint))
            if not (cursor := page.next_cursor):
                break
        return tools

    async def call(self, name: str, arguments: dict[str, Any]) -> McpResult:
        result = await self._ask(lambda client: client.call_tool(name, arguments))
        data = result.structured_content
        text = "\n".join(getattr(part, "text", None) or f"[{part.type}]" for part in result.content)
        text = text or ("" if data is None else json.dumps(data, ensure_ascii=False))
        return McpResult(self._without_secrets(text), data, bool(result.is_error))

    async def close(self) -> None:
        if self._session:
            (task, ready, done), self._session = self._session, None
            done.set()
            if not ready.done():
                task.cancel()
            await asyncio.wait([task])

    async def _ask(self, request: "Callable[[Client], Awaitable[T]]") -> T:
        if not self._session or self._session[0].done():
            ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
            done = asyncio.Event()
            self._session = asyncio.create_task(self._hold(ready, done)), ready, done
        task, ready, _ = self._session
        try:
            async with asyncio.timeout(self._config.timeout):
                either: list[asyncio.Future[Any]] = [task, ready]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if not ready.done():
                    task.result()
                    raise ConnectionError("the connection was closed")
                return await request(ready.result())
        except Exception as error:
            await self.close()
            if isinstance(error, LoomError):
                raise
            raise self._failure(error) from None

    async def _hold(self, ready: "asyncio.Future[Client]", done: asyncio.Event) -> None:
        """The SDK's contexts must be entered and left by one task, and callers come and go."""
        sdk = await asyncio.to_thread(import_module, "mcp")
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            try:
                async with AsyncExitStack() as stack:
                    ready.set_result(await stack.enter_async_context(sdk.Client(await self._transport(stack, log))))
                    await done.wait()
            except Exception as error:
                if not ready.done():
                    log.seek(0)
                    raise self._failure(error, log.read()[-2000:].strip().rpartition("\n")[2]) from None

    async def _transport(self, stack: AsyncExitStack, log: TextIO) -> Any:
        config = self._config
        if config.url:
            import httpx2
            from mcp.client.streamable_http import streamable_http_client

            headers = {name: await self._filled(value) for name, value in config.headers.items()}
            url = await self._filled(config.url)
            if self._revealed:
                require_tls(url)
            http = httpx2.AsyncClient(headers=headers, timeout=config.timeout, event_hooks={"response": [_check_login]})
            return streamable_http_client(url, http_client=await stack.enter_async_context(http))
        from mcp.client.stdio import StdioServerParameters, stdio_client

        env = {name: await self._filled(value) for name, value in config.env.items()}
        return stdio_client(StdioServerParameters(command=config.command[0], args=[*config.command[1:]], env=env), log)

    async def _filled(self, template: str) -> str:
        try:
            text, secrets = await self._secrets.fill(template)
        except NotFound as error:
            raise McpError(str(error)) from None
        self._revealed.update(secrets)
        return text

    def _failure(self, error: Exception, last_words: str = "") -> McpError:
        said = f" It said: {one_line(self._without_secrets(last_words))}" if last_words else ""
        return McpError(self._without_secrets(f"The MCP server failed: {explain(error)}.") + said)

    def _without_secrets(self, text: str) -> str:
        for secret in self._revealed:
            text = text.replace(secret, "[secret]")
        return text


async def _check_login(response: Any) -> None:
    """The SDK reports every HTTP error alike, and a refused key is the one that users most need named."""
    if response.status_code in (401, 403) and response.request.method == "POST":
        raise McpError(f"it refused the request (HTTP {response.status_code}); check the key in its `headers`")
