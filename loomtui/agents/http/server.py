"""Puts the routes, MCP and the guard together, and serves them."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.routing import Route

from loomtui import __version__
from loomtui.agents.http import events, routes  # noqa: F401  (importing them registers them)
from loomtui.agents.http.bodies import Health
from loomtui.agents.http.guard import Guard
from loomtui.agents.http.routing import router
from loomtui.agents.mcp_server import build_server
from loomtui.domain.errors import BadInput, LoomError, NotFound, Refused
from loomtui.domain.text import one_line
from loomtui.loom import Loom

_STATUSES = {BadInput: 400, NotFound: 404, Refused: 409}


async def _failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return JSONResponse({"error": one_line("; ".join(faults), 1000)}, 422)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
    return JSONResponse({"error": one_line(str(error), 1000)}, status)


def _api(loom: Loom) -> FastAPI:
    # No /docs page: it would load scripts from a host that the user never configured.
    api = FastAPI(title="loomtui", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False)
    api.state.loom = loom
    api.include_router(router)
    for kind in (LoomError, HTTPException, RequestValidationError):
        api.add_exception_handler(kind, _failure)

    @api.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers without a token."""
        return Health(__version__)

    return api


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command handles them, so that the store is closed too.


@asynccontextmanager
async def serving(loom: Loom, host: str, port: int) -> AsyncIterator[str]:
    """Serves until the block ends, and yields the address."""
    api, tools = _api(loom), build_server(loom)
    # The guard checks Host and Origin for every path, so the SDK's own check would only disagree with the config.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp = tools.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
    api.router.routes.append(Route("/mcp", mcp))
    config = uvicorn.Config(
        Guard(api, loom, host), lifespan="off", ws="none", log_level="critical", timeout_graceful_shutdown=1
    )
    server = _Server(config)

    async def serve(listener: socket.socket) -> None:
        async with tools.session_manager.run():
            await server.serve([listener])

    with _listener(host, port) as listener:
        running = asyncio.create_task(serve(listener))
        try:
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise LoomError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
