"""A real MCP server over a JSON file of fictional tickets: `python tracker_server.py FILE [PORT]`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("tracker", log_level="ERROR")
FILE = Path(sys.argv[1])


@server.tool()
def list_tickets(after: int = 0) -> dict[str, Any]:
    """Two tickets a page."""
    tickets = json.loads(FILE.read_text())
    return {"data": {"tickets": tickets[after : after + 2]}, "next": after + 2 if len(tickets) > after + 2 else None}


@server.tool()
def comment(ticket: int, text: str) -> str:
    if ticket == 404:
        raise ToolError("No such ticket")
    with FILE.with_suffix(".log").open("a") as log:
        log.write(f"{ticket}: {text}\n")
    return "Comment saved"


@server.tool()
def key() -> str:
    return f"My key is {os.environ.get('TRACKER_KEY')}"


@server.tool()
def crash() -> str:
    os._exit(1)


def wanting_a_key(app):
    async def guarded(scope, receive, send):
        if scope["type"] == "http" and (b"x-api-key", b"a-sample-key") not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    return guarded


if len(sys.argv) > 2:
    import uvicorn

    uvicorn.run(wanting_a_key(server.streamable_http_app()), port=int(sys.argv[2]), log_level="error")
else:
    server.run()
