"""Fetching web pages."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.guests import Scope
from loomtui.domain.records import Entry
from loomtui.domain.text import one_line, storable
from loomtui.ingest.attachments import text_in
from loomtui.operations.operation import Arguments, operation
from loomtui.run.run import Run
from loomtui.settings.settings import Settings

if TYPE_CHECKING:
    import httpx


PAGE = 12_000  # characters in one result
_MOST_BYTES = 5_000_000
_SECONDS = 30
_REDIRECTS = 5
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf"}


@dataclass(frozen=True, slots=True)
class Fetched:
    """Text from outside, with the record that it was kept as."""

    text: str
    id: str | None = None

    def words(self, now: datetime) -> str:
        return f"[{self.id}] {self.text}" if self.id else self.text


class Page(Arguments):
    url: Annotated[str, Meta(max_length=2000)]


def _reach(settings: Settings, args: Page) -> tuple[str, str]:
    url = _address(args.url)
    return "tool.read" if _listed(settings, url) else "tool.fetch", url.host


@operation("fetch_page", Scope.READ, reach=_reach, words=Fetched.words, rank=18, for_guests=False)
async def fetch_page(run: Run, args: Page) -> Fetched:
    """Fetch a web page as text. The user may have to approve it."""
    import httpx

    try:
        async with asyncio.timeout(_SECONDS), await asyncio.to_thread(httpx.AsyncClient) as client:
            media_type, data = await _get(run.settings, client, args.url)
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise LoomError(f"Cannot fetch it: {one_line(str(error)) or 'no answer in time'}.") from None
    name = "page" + _SUFFIXES.get(media_type, ".txt")
    text = await asyncio.to_thread(text_in, name, data, run.settings.clock.now())
    return await recorded(run, "fetch_page", args.url, text)


async def _get(settings: Settings, client: "httpx.AsyncClient", address: str) -> tuple[str, bytes]:
    url = asked = _address(address)
    for _ in range(_REDIRECTS + 1):
        async with client.stream("GET", url, headers={"Accept-Encoding": "identity"}, timeout=_SECONDS) as response:
            if response.next_request is None:
                return response.headers.get("content-type", "").partition(";")[0].strip(), await _body(response)
            url = _address(str(response.next_request.url))
        if (url.host, url.port) != (asked.host, asked.port) and not _listed(settings, url):
            raise Refused(f"It redirects to {one_line(str(url), 500)}, on another host. Fetch that if you need it.")
    raise LoomError("It redirects too often.")


async def _body(response: "httpx.Response") -> bytes:
    if response.is_error:
        raise LoomError(f"The server answered {response.status_code}.")
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > _MOST_BYTES:
            raise LoomError(f"The page is over {_MOST_BYTES // 10**6} MB.")
    return bytes(data)


def _address(text: str) -> "httpx.URL":
    """Read by the library that will fetch it, so that the gate and the request agree on its host."""
    import httpx

    try:
        url = httpx.URL(text)
        usable = url.scheme in ("http", "https") and url.host and not url.userinfo and (url.port or 0) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise BadInput("Give an http or https address, with no user name in it.")
    return url


def _listed(settings: Settings, url: "httpx.URL") -> bool:
    return any(
        host in (url.host, f"{url.host}:{url.port}") or (host.startswith("*.") and url.host.endswith(host[1:]))
        for host in map(str.lower, settings.config.tools.hosts)
    )


async def recorded(run: Run, tool: str, title: str, text: str) -> Fetched:
    """Keep what came from outside as a record, so that a reply can cite it."""
    text = storable(text[:PAGE]) + "\n[The rest is left out.]" * (len(text) > PAGE)
    if not text.strip():
        return Fetched("It gave no text.")
    entry = Entry(text=text, kind="tool", title=one_line(title, 300), time=run.settings.clock.now())
    return Fetched(text, await run.memory.keep(entry, source=f"tool:{tool}"))
