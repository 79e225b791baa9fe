"""GitHub's REST API: paging, conditional requests and rate limits."""

import json
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

from loomtui.connectors.protocol import RateLimited, Unanswered
from loomtui.connectors.web import Answer, Web, retry_time
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.settings.clock import Clock

_MOST_PAGES = 30


class Api:
    def __init__(self, web: Web, url: str, token: str, clock: Clock) -> None:
        self._web = web
        self._url = url.rstrip("/")
        self._clock = clock
        self._headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
        }

    async def call(self, method: str, path: str, body: object = None) -> Any:
        return _decoded(await self._request(method, path, {}, body))

    async def page(self, path: str, etag: str | None = None) -> tuple[list[Any] | None, str | None, str | None]:
        """The items, the page's tag and the next page's path. No items if it still has `etag`, which costs no quota."""
        answer = await self._request("GET", path, {"If-None-Match": etag} if etag else {})
        if answer.status == 304:
            return None, etag, None
        # The token must not follow a link to another server.
        if answer.next_page and not answer.next_page.startswith(f"{self._url}/"):
            raise LoomError("GitHub's next page is on another server, so it was not fetched.")
        items = _decoded(answer)
        if isinstance(items, dict):
            if items.get("incomplete_results"):
                raise LoomError("GitHub's search ran out of time.")
            items = items["items"]
        return items, answer.headers.get("etag"), answer.next_page and answer.next_page.removeprefix(self._url)

    async def everything(self, path: str) -> AsyncIterator[Any]:
        upcoming: str | None = path
        for _ in range(_MOST_PAGES):
            if upcoming:
                items, _, upcoming = await self.page(upcoming)
                for item in items or ():
                    yield item

    async def _request(self, method: str, path: str, headers: dict[str, str], body: object = None) -> Answer:
        answer = await self._web.request(method, self._url + path, self._headers | headers, body)
        if answer.status < 400:
            return answer
        try:
            said = one_line(str(json.loads(answer.body)["message"])).rstrip(".")
        except (ValueError, TypeError, KeyError):
            said = "no reason given"
        message = f"GitHub answered HTTP {answer.status}: {said}."
        if until := self._limited_until(answer, said):
            raise RateLimited(message, until)
        raise (Unanswered if method != "GET" and answer.status >= 500 else LoomError)(message)

    def _limited_until(self, answer: Answer, said: str) -> datetime | None:
        """In the order that GitHub's documentation gives."""
        now, reset = self._clock.now(), answer.headers.get("x-ratelimit-reset", "")[:10]
        if answer.status not in (403, 429):
            return None
        if until := retry_time(answer, now):
            return until
        if answer.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            return min(datetime.fromtimestamp(int(reset), now.tzinfo), now + timedelta(hours=1))
        return now + timedelta(minutes=1) if "rate limit" in said.lower() else None


def _decoded(answer: Answer) -> Any:
    try:
        return json.loads(answer.body)
    except ValueError:
        raise LoomError("The answer is not JSON. For GitHub Enterprise, `url` ends in /api/v3.") from None
