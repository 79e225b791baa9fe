"""What every request passes before any route sees it: Host, Origin, token and size."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from loomtui.agents.caller import CALLER
from loomtui.domain.guests import Token
from loomtui.loom import Loom

MAX_BODY = 1_000_000
LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_OPEN_TO_ALL = ("/health", "/openapi.json")


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        self.response = JSONResponse({"error": message}, status, challenge)


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


class Guard:
    """Leaves the caller's `Token` in `CALLER`."""

    def __init__(self, app: ASGIApp, loom: Loom, host: str) -> None:
        self._app = app
        self._loom = loom
        config = loom.settings.config.serve
        self._hosts = LOOPBACK | {name.lower() for name in (host, *config.allowed_hosts)} - {"0.0.0.0", "::"}
        self._origins = {origin.lower().rstrip("/") for origin in config.allowed_origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        headers = Headers(scope=scope)
        try:
            self._check_names(headers)
            CALLER.set(None if scope["path"] in _OPEN_TO_ALL else await self._token(headers))
            first = [await _whole_body(headers, receive)]
        except _Refusal as refusal:
            await refusal.response(scope, receive, send)
            return

        async def replay() -> Message:
            return first.pop() if first else await receive()

        await self._app(scope, replay, send)

    def _check_names(self, headers: Headers) -> None:
        """A web page can make a browser call loopback, but cannot make it lie in these two headers."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            named = urlsplit(f"//{host}").hostname
        except ValueError:
            named = None
        if named not in self._hosts:
            raise _Refusal(403, "That Host is not allowed. List it in `allowed_hosts` under [serve].")
        if origin is not None and origin.lower() not in (*self._origins, f"http://{host}"):
            raise _Refusal(403, "That Origin is not allowed. List it in `allowed_origins` under [serve].")

    async def _token(self, headers: Headers) -> Token:
        if token := await self._loom.tokens.find(bearer(headers)):
            return token
        raise _Refusal(401, "This needs a bearer token that is in force. `loomtui token create` makes one.")


async def _whole_body(headers: Headers, receive: Receive) -> Message:
    """Counted as it arrives, since a chunked request states no length."""
    too_large = _Refusal(413, f"A request holds at most {MAX_BODY:,} bytes.")
    if int(headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_BODY:
            raise too_large
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message
