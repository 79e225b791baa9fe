"""Reading files and web pages."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.records import Entry
from loomtui.domain.text import one_line, storable
from loomtui.memory.source_names import source_name
from loomtui.runtime.chat.attachments import read_attachment, text_in
from loomtui.runtime.chat.filing import file_entry
from loomtui.runtime.chat.tools.tool import Act, Caller, Result
from loomtui.store import messages, sources

if TYPE_CHECKING:
    import httpx

    from loomtui.runtime.runtime import Runtime

PAGE = 12_000  # characters in one result
_MOST_BYTES = 5_000_000
_SECONDS = 30
_REDIRECTS = 5
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "application/pdf": ".pdf"}


class ReadFile(Act):
    """Read a file, or list a folder, under the allowed folders."""

    READ_ONLY = True
    path: Annotated[str, Meta(max_length=4096)]
    offset: Annotated[int, Meta(ge=0)] = 0

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        return "tool.read", storable(str(self._allowed(runtime)))

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        path = self._allowed(runtime)
        marked = await runtime.store.read(messages.local_only_record, source_name(path))
        if caller.remote and await runtime.store.read(sources.is_local_only, source_name(path)):
            raise Refused("That file is local-only, and this model is remote.")
        text = await asyncio.to_thread(self._text, path, runtime)
        end = self.offset + PAGE
        return Result(text[self.offset : end] + (f"\n[More follows from offset {end}.]" * (len(text) > end)), marked)

    def _text(self, path: Path, runtime: "Runtime") -> str:
        if not path.is_dir():
            return read_attachment(path, runtime.settings.clock.now()).text or "There is no text in it."
        try:
            names = [one.name + "/" * one.is_dir() for one in path.iterdir() if not one.name.startswith(".")]
        except OSError as error:
            raise LoomError(f"Cannot list it: {error.strerror}.") from None
        return storable("\n".join(sorted(names))) or "The folder is empty."

    def _allowed(self, runtime: "Runtime") -> Path:
        """Links are followed first, so none leads out. Hidden files and loomtui's own are never read."""
        paths, listed = runtime.settings.paths, runtime.settings.config.tools.folders
        try:
            folders = [Path(folder).expanduser().resolve() for folder in listed]
            tries = [(folder / Path(self.path).expanduser()).resolve() for folder in folders]
            path = next((one for one in tries if one.exists()), tries[0])
        except (OSError, ValueError, RuntimeError):
            raise BadInput("That is not a usable path.") from None
        inside = [path.relative_to(folder) for folder in folders if path.is_relative_to(folder)]
        own = any(path.is_relative_to(folder.resolve()) for folder in (paths.data, paths.config_dir))
        if own or not any(all(not part.startswith(".") for part in one.parts) for one in inside):
            raise Refused(f"Only visible files under {', '.join(listed)} can be read.")
        return path


class FetchPage(Act):
    """Fetch a web page as text. The user may have to approve it."""

    READ_ONLY = True
    url: Annotated[str, Meta(max_length=2000)]

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        url = _address(self.url)
        return "tool.read" if _listed(runtime, url) else "tool.fetch", url.host

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        import httpx

        try:
            async with asyncio.timeout(_SECONDS), await asyncio.to_thread(httpx.AsyncClient) as client:
                media_type, data = await self._get(runtime, client)
        except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
            raise LoomError(f"Cannot fetch it: {one_line(str(error)) or 'no answer in time'}.") from None
        name = "page" + _SUFFIXES.get(media_type, ".txt")
        text = await asyncio.to_thread(text_in, name, data, runtime.settings.clock.now())
        return await recorded(runtime, "fetch_page", self.url, text, caller)

    async def _get(self, runtime: "Runtime", client: "httpx.AsyncClient") -> tuple[str, bytes]:
        url = asked = _address(self.url)
        for _ in range(_REDIRECTS + 1):
            async with client.stream("GET", url, headers={"Accept-Encoding": "identity"}, timeout=_SECONDS) as response:
                if response.next_request is None:
                    return response.headers.get("content-type", "").partition(";")[0].strip(), await _body(response)
                url = _address(str(response.next_request.url))
            if (url.host, url.port) != (asked.host, asked.port) and not _listed(runtime, url):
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


def _listed(runtime: "Runtime", url: "httpx.URL") -> bool:
    return any(
        host in (url.host, f"{url.host}:{url.port}") or (host.startswith("*.") and url.host.endswith(host[1:]))
        for host in map(str.lower, runtime.settings.config.tools.hosts)
    )


async def recorded(runtime: "Runtime", tool: str, title: str, text: str, caller: Caller) -> Result:
    """Keep what came from outside as a record, so that a reply can cite it."""
    text = storable(text[:PAGE]) + "\n[The rest is left out.]" * (len(text) > PAGE)
    entry = Entry(text=text, kind="tool", title=one_line(title, 300), time=runtime.settings.clock.now())
    if not text.strip():
        return Result("It gave no text.")
    record = await runtime.store.write(file_entry, entry, private=caller.private, source=f"tool:{tool}")
    return Result(f"[{record}] {text}" if record else text, record)
