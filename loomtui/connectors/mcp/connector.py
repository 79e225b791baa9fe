"""Polls one tool of an MCP server for records, and calls the tools that the user lists as actions."""

import json
import re
from collections.abc import AsyncIterator
from datetime import timedelta
from functools import cached_property
from typing import Any

from loomtui.clients.mcp import McpClient, McpError
from loomtui.connectors.mcp import templates
from loomtui.connectors.mcp.options import McpOptions
from loomtui.connectors.protocol import Batch, Connector, Cursor, Unanswered
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.records import Entry, Request
from loomtui.domain.text import count, one_line
from loomtui.ingest.dates import Dates
from loomtui.ingest.problems import Problem, Unreadable

_MOST_PAGES = 200
_OVERLAP = timedelta(minutes=5)  # for a server whose clock differs; an item that comes twice is stored once
_NEXT_PAGE = re.compile(r"next_?(?:page)?_?(?:token|cursor|offset)?", re.IGNORECASE)
_BODY = "{body}"


class McpConnector(Connector[McpOptions]):
    about = "Any MCP server: Slack, Linear, Notion, a CRM, Composio"
    options_type = McpOptions

    @property
    def actions(self) -> frozenset[str]:
        return frozenset({"connector.tool"} if self.options.actions else ())

    async def test(self) -> str:
        await self._require(self.options.tool, *self.options.actions)
        batch = await anext(self._pages({}))
        if batch.problems and not batch.entries:
            raise LoomError(f"{batch.problems[0].path} {batch.problems[0].reason}.")
        first = f" The first reads: {one_line(batch.entries[0].text, 80)}" if batch.entries else ""
        problem = f" {batch.problems[0].path} {batch.problems[0].reason}." if batch.problems else ""
        return f"{self.options.tool} gave {count(len(batch.entries), 'item')}.{problem}{first}"

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        try:
            async for batch in self._pages(cursor):
                cursor = batch.cursor
                yield batch
        except LoomError:
            # A page marker may expire, and would then fail for ever.
            yield Batch((), {key: value for key, value in cursor.items() if key not in ("page", "listed")})
            raise

    async def _pages(self, cursor: Cursor) -> AsyncIterator[Batch]:
        options, now = self.options, self.settings.clock.now()
        since = cursor.get("since") or int((now - timedelta(days=options.days)).timestamp())
        started = cursor.get("started") or int((now - _OVERLAP).timestamp())
        page, listed = cursor.get("page"), set(cursor.get("listed", ()))
        waiting = set(cursor.get("waiting", ()))
        when = {"since": Dates(self.settings.clock.zone).read(since).isoformat(), "since_unix": since}
        for _ in range(_MOST_PAGES):
            result = await self._result(templates.filled(options.arguments, when | {"page": page}))
            batch = Batch.of((self._entry(item, number) for number, item in enumerate(self._items(result), 1)), {})
            listed |= {entry.source_id for entry in batch.entries if entry.request and entry.request.open}
            following = templates.pick(result, options.next_page) if options.next_page else None
            if unread := self._unread_pages(result, following):
                # Moving on would lose those pages for good.
                yield Batch(batch.entries, {"since": since, "waiting": [*waiting | listed]}, [unread, *batch.problems])
                return
            if following and following != page:
                page = following
                place = {"since": since, "started": started, "page": page, "listed": [*listed], "waiting": [*waiting]}
                yield Batch(batch.entries, place, batch.problems)
                continue
            # A tool that is asked for everything each time shows that a request is over by no longer listing it.
            ended = [] if "{since" in str(options.arguments) else list(waiting - listed)
            yield Batch(batch.entries, {"since": started, "waiting": [*listed]}, batch.problems, ended)
            return

    def _unread_pages(self, result: Any, following: object) -> Problem | None:
        """Whether the result says that it has more, though the settings do not say how to ask for it."""
        options = self.options
        if following and "{page}" not in str(options.arguments):
            return Problem(options.tool, "has more pages, but `arguments` has no {page} to ask for them")
        if not options.next_page and (path := _next_page_marker(result)):
            return Problem(options.tool, f'has more pages: set next_page = "{path}", and put {{page}} in `arguments`')
        return None

    async def act(self, action: Action, key: str) -> Receipt:
        tool, body = str(action.payload.get("tool")), action.payload.get("body")
        if tool not in self.options.actions:
            raise Refused(f"{tool} is not among the `actions` of the connector {self.name}.")
        if body is not None and not str(body).strip():
            raise LoomError("The text is empty. Edit the draft first.")
        await self._require(tool)  # After this the server is known to be there, so silence means "perhaps done".
        try:
            result = await self._client.call(tool, _with_body(action.payload.get("arguments") or {}, body))
        except McpError as error:
            raise Unanswered(str(error)) from None
        if result.failed:
            raise LoomError(f"{tool} failed: {one_line(result.text, 400)}")
        return Receipt(Outcome.UNVERIFIED, f"{tool} answered: {one_line(result.text)}", result=result.text)

    async def close(self) -> None:
        await self._client.close()

    @cached_property
    def _client(self) -> McpClient:
        return McpClient(self.options.server(), self.credentials.secrets)

    async def _require(self, *tools: str) -> None:
        offered = [tool.name for tool in await self._client.tools()]
        if missing := [tool for tool in tools if tool not in offered]:
            raise LoomError(f"The server has no tool {missing[0]}. It has: {', '.join(offered)}.")

    async def _result(self, arguments: dict[str, Any]) -> Any:
        result = await self._client.call(self.options.tool, arguments)
        if result.failed:
            raise LoomError(f"{self.options.tool} failed: {one_line(result.text, 400)}")
        # The SDK wraps whatever is not an object in {"result": ...}.
        data = (
            result.data.get("result") if isinstance(result.data, dict) and [*result.data] == ["result"] else result.data
        )
        if data is not None and not isinstance(data, str):
            return data
        try:
            return json.loads(data or result.text)
        except ValueError:
            return [{"text": result.text}] if result.text.strip() else []

    def _items(self, result: Any) -> list[Any]:
        items = templates.pick(result, self.options.items)
        if not isinstance(items, list):
            fields = f" It has the fields: {', '.join(result)}." if isinstance(result, dict) else ""
            raise LoomError(f"`items` ({self.options.items!r}) does not lead to a list in the tool's result.{fields}")
        return [item if isinstance(item, dict) else {"text": item} for item in items]

    def _entry(self, item: dict[str, Any], number: int) -> Entry | Problem:
        options, dates = self.options, Dates(self.settings.clock.zone)
        try:
            if not (text := templates.text(options.text, item)):
                raise Unreadable(f"has nothing for `text` ({options.text}); its fields are: {', '.join(item)}")
            time = templates.text(options.time, item)
            return Entry(
                text=text,
                kind="item",
                source_id=templates.text(options.id, item) or None,
                thread=templates.text(options.thread, item) or None,
                author=templates.text(options.author, item) or None,
                title=one_line(templates.text(options.title, item)) or None,
                time=dates.read(time) if time else None,
                request=self._request(item, dates),
            )
        except Unreadable as error:
            return Problem(f"Item {number} of {options.tool}", str(error))

    def _request(self, item: dict[str, Any], dates: Dates) -> Request | None:
        if not (signal := self.options.signal):
            return None
        wanted = ((templates.pick(item, path), value) for path, value in signal.when.items())
        waits = all(found in value if isinstance(value, list) else found == value for found, value in wanted)
        action = None
        if signal.tool:
            payload = {"tool": signal.tool, "arguments": templates.filled(signal.arguments, item | {"body": _BODY})}
            draft = {"body": ""} if _BODY in str(signal.arguments) else {}
            action = Action("connector.tool", f"{self.name}/{signal.tool}", payload | draft, self.name)
        due = dates.maybe(templates.text(signal.due, item))
        return Request(signal.type, one_line(templates.text(signal.why, item)), waits, due, action)


def _next_page_marker(result: Any) -> str | None:
    """The path to a field such as `nextPageToken` that is filled in, outside the items."""
    for key, value in result.items() if isinstance(result, dict) else ():
        if value and _NEXT_PAGE.fullmatch(key) and isinstance(value, str | int):
            return str(key)
        if inner := _next_page_marker(value):
            return f"{key}.{inner}"
    return None


def _with_body(value: Any, body: object) -> Any:
    if isinstance(value, dict):
        return {key: _with_body(inner, body) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_body(inner, body) for inner in value]
    return value.replace(_BODY, str(body)) if isinstance(value, str) and body is not None else value
