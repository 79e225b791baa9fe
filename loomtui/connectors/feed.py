"""RSS and Atom."""

from calendar import timegm
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from io import BytesIO
from typing import Annotated, Any

from loomtui.connectors.blocking import in_thread
from loomtui.connectors.protocol import Batch, Connector, Cursor, Options, ask, note
from loomtui.connectors.web import Web, check_url
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Entry
from loomtui.domain.text import count, one_line


class FeedOptions(Options, frozen=True, kw_only=True):
    url: Annotated[str, ask("The feed's address", "https://example.com/feed.xml")]
    every_minutes: Annotated[float, note("Least time between two polls", ge=0, le=525_600)] = 60
    ca_file: Annotated[str, note("A private certificate authority, as a PEM file")] = ""

    def __post_init__(self) -> None:
        check_url(self.url)


class FeedConnector(Connector[FeedOptions]):
    about = "An RSS or Atom feed"
    options_type = FeedOptions

    async def test(self) -> str:
        return f"Found {count(len((await anext(self.poll({}))).entries), 'item')}."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        web = Web(self.options.timeout, self.options.ca_file)
        data, cursor = await web.fetch_changed(self.options.url, cursor, self.settings.clock.now())
        if data is not None:
            yield Batch(await in_thread(self._entries, data), cursor)

    def _entries(self, data: bytes) -> list[Entry]:
        import feedparser

        # Given bytes, the library would try them as a file name. Markup is reduced to text here anyway.
        parsed = feedparser.parse(BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
        if not parsed.get("version"):
            raise LoomError("The address does not lead to an RSS or Atom feed.")
        entries = (self._entry(item, _text(parsed.feed.get("title_detail"))) for item in reversed(parsed.entries))
        return [entry for entry in entries if entry.text]

    def _entry(self, item: Any, feed_title: str) -> Entry:
        title, link = one_line(_text(item.get("title_detail"))), item.get("link", "")
        link = link if "://" in link else ""  # RSS lets an item's id stand in for its link.
        body = _text(next(iter(item.get("content", ())), None) or item.get("summary_detail"))
        when = item.get("published_parsed") or dict.get(item, "updated_parsed")
        return Entry(
            text="\n\n".join(filter(None, (title, body, link))),
            kind="article",
            source_id=item.get("id") or link or title or None,
            thread=f"feed:{self.name}",
            author=item.get("author") or one_line(feed_title) or None,
            time=datetime.fromtimestamp(timegm(when), UTC) if when and when[0] > 1970 else None,
            title=title or None,
        )


def _text(detail: Any) -> str:
    from loomtui.ingest.markup import parse_html

    if not detail:
        return ""
    return parse_html(detail["value"]).text if "html" in detail["type"] else str(detail["value"]).strip()
