"""What Markdown and org-mode notes share: properties, a date, links, tags and tasks."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any

from loomtui.ingest.dates import Dates, time_in_name
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.front_matter import plain
from loomtui.ingest.messages import plain_name
from loomtui.ingest.note_syntax import TEMPLATE, prose, tasks_in
from loomtui.ingest.passages import Block, passages
from loomtui.ingest.problems import Skipped
from loomtui.ingest.vaults import is_template

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_LINK = re.compile(r"\]\(<?([^\s()<>\]]{1,500})")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]{0,80})")
_DUE = re.compile(r"(?:📅|\bdue:{0,2}) {0,4}(\d{4}-\d\d-\d\d)")
_INLINE_CODE = re.compile(r"`[^`\n]+`")
_DATE_KEYS = ("date", "published", "created", "createdat", "datecreated", "creationdate", "pubdate", "datum")


def note(
    document: Document,
    properties: dict[str, Any],
    blocks: Iterable[Block],
    *,
    listed: bool,
    keywords: dict[str, bool] | None = None,
) -> Found:
    """`listed` puts the properties above the text, for those that were taken out of it."""
    named = {plain_name(key): plain(value) for key, value in properties.items()}
    written = [named[key].strip("<>[]") for key in _DATE_KEYS if named.get(key)]
    time = next(filter(None, map(Dates(document.zone).maybe, written)), None)
    time = time or time_in_name(document.path, document.zone)
    if written and not time and re.search(r"\d", written[0]):
        yield Skipped(document.name, f"its date, {written[0][:40]!r}, is unclear; write it like 2026-02-03")
    above = "\n".join(f"{key}: {text}" for key, value in properties.items() if listed and (text := plain(value)))
    title, author = named.get("title") or document.path.stem, named.get("author") or named.get("authors")
    inside = TEMPLATE if is_template(document) else ""
    for number, entry in enumerate(passages(chain([Block(above)], blocks), title, author=author or None, time=time)):
        meta: dict[str, Any] = {"inside": inside} if inside else {}
        text, inside = prose(entry.text, inside)
        if used := {word: closed for word, closed in (keywords or {}).items() if f"* {word} " in text}:
            meta["keywords"] = used
        _add_marks(meta, text)
        if number == 0 and properties and inside != TEMPLATE:
            meta["front_matter"] = properties
            _extend(meta, "links", _WIKI_LINK.findall(str(properties)))
            _extend(meta, "tags", re.findall(r"[\w/-]+", named.get("tags", "")))
        yield replace(entry, meta=meta)


def _add_marks(meta: dict[str, Any], text: str) -> None:
    words = _INLINE_CODE.sub("", text)
    _extend(meta, "links", [*_WIKI_LINK.findall(words), *_LINK.findall(words)])
    _extend(meta, "tags", _TAG.findall(words))
    for task in tasks_in(text.split("\n"), meta.get("keywords")):
        due = _DUE.search(task.text)
        meta.setdefault("tasks", []).append({"text": task.text, "done": task.closed, "due": due and due[1]})


def _extend(meta: dict[str, Any], key: str, values: list[str]) -> None:
    if values:
        meta[key] = list(dict.fromkeys([*meta.get(key, ()), *values]))
