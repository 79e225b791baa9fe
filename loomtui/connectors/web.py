"""HTTP for connectors: verified TLS, a cap on size, and errors that do not repeat an address, which may be secret."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from loomtui import __version__
from loomtui.clients.failures import explain
from loomtui.clients.tls import require_tls, tls_context
from loomtui.connectors.blocking import in_thread
from loomtui.connectors.protocol import Cursor, RateLimited, Unanswered
from loomtui.domain.errors import LoomError
from loomtui.ingest import limits

_MOST_REDIRECTS = 5
_AGENT = f"loomtui/{__version__}"
# Outlook serves a published calendar only to an agent that names a browser, and sends all others to an error page.
_OUTLOOK_AGENT = f"Mozilla/5.0 (X11; Linux x86_64) Chrome/139.0.0.0 {_AGENT}"
_OUTLOOK_PATH = "/owa/calendar/"


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    headers: dict[str, str]  # names in lower case
    body: bytes
    next_page: str | None


def check_url(url: str, key: str = "url") -> None:
    """For an option's `__post_init__`."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https", "webcal") or not parts.hostname:
        raise ValueError(f"`{key}` must start with https:// or http://")
    if parts.password:
        raise ValueError(f"`{key}` must not hold a password; set-up asks for it and stores it safely")


@dataclass(frozen=True, slots=True)
class Web:
    timeout: float
    ca_file: str = ""

    async def request(self, method: str, url: str, headers: dict[str, str], json: object = None) -> Answer:
        httpx = await in_thread(import_module, "httpx")
        host = urlsplit(url).hostname
        if "Authorization" in headers:
            require_tls(url)
        tls = await in_thread(tls_context, self.ca_file)
        try:
            async with httpx.AsyncClient(verify=tls, timeout=self.timeout) as client:
                outlook = urlsplit(url).path.lower().startswith(_OUTLOOK_PATH)
                headers = {"User-Agent": _OUTLOOK_AGENT if outlook else _AGENT} | headers
                return await _follow(client, client.build_request(method, url, headers=headers, json=json))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise LoomError(f"Cannot reach {host}: {explain(error)}.") from None
        except httpx.HTTPError as error:
            raise (LoomError if method == "GET" else Unanswered)(f"{host} failed: {explain(error)}.") from None

    async def fetch_changed(self, url: str, cursor: Cursor, now: datetime) -> tuple[bytes | None, Cursor]:
        """The document, or `None` if it is as the cursor last saw it."""
        url = url.replace("webcal://", "https://", 1)
        known = {"If-None-Match": cursor.get("etag"), "If-Modified-Since": cursor.get("modified")}
        answer = await self.request("GET", url, {name: value for name, value in known.items() if value})
        if answer.status == 304:
            return None, cursor
        if answer.status != 200:
            message = f"{urlsplit(url).hostname} answered HTTP {answer.status}."
            raise RateLimited(message, until) if (until := retry_time(answer, now)) else LoomError(message)
        return answer.body, {"etag": answer.headers.get("etag"), "modified": answer.headers.get("last-modified")}


def retry_time(answer: Answer, now: datetime) -> datetime | None:
    seconds = answer.headers.get("retry-after", "")[:9]
    return now + min(timedelta(seconds=int(seconds)), timedelta(days=1)) if seconds.isdecimal() else None


async def _follow(client: Any, request: Any) -> Answer:
    """Redirects are followed within the site that the user named, and never from TLS to none."""
    site = request.url.host.removeprefix("www.")
    for _ in range(_MOST_REDIRECTS):
        response = await client.send(request, stream=True)
        try:
            if not (moved := response.next_request):
                body = bytearray()
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > limits.TEXT:
                        raise LoomError(f"The answer from {site} {limits.too_large(limits.TEXT)}.")
                link = response.links.get("next", {}).get("url")
                return Answer(response.status_code, dict(response.headers), bytes(body), link)
        finally:
            await response.aclose()
        weaker = request.url.scheme == "https" and moved.url.scheme != "https"
        if weaker or moved.url.host.removeprefix("www.") != site or moved.method != request.method:
            raise LoomError(
                f"{site} redirects to {moved.url.copy_with(query=None)}. If you trust that, use it as `url`."
            )
        request = moved
    raise LoomError(f"{site} redirects more than {_MOST_REDIRECTS} times.")
