"""Saved web pages."""

import re

from loomtui.ingest import limits
from loomtui.ingest.dates import Dates
from loomtui.ingest.decoding import decode, require_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.markup import parse_html
from loomtui.ingest.passages import passages
from loomtui.ingest.problems import Unreadable

_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def read(document: Document) -> Found:
    if document.path.name == "chat.html" and document.json_beside("user.json"):
        return iter(())  # A ChatGPT export holds its conversations twice, and this copy is all script.
    data = document.content(limits.TEXT)
    require_text(data[:8192])
    declared = _CHARSET.search(data[:4096])
    page = parse_html(decode(data, declared[1].decode() if declared else None))
    if not page.blocks:
        raise Unreadable("has no text")
    return passages(
        page.blocks,
        page.title.strip() or document.path.stem,
        author=page.meta.get("author") or None,
        time=Dates(document.zone).maybe(page.meta.get("article:published_time") or page.meta.get("date")),
    )
