"""Who is calling over HTTP. The guard sets it, and the routes and the MCP tools read it."""

from contextvars import ContextVar

from loomtui.domain.guests import Token

CALLER: ContextVar[Token | None] = ContextVar("caller", default=None)
