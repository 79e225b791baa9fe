"""Markdown and Obsidian notes. Passages keep their source text, so checkboxes and markers stay as written."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from markdown_it import MarkdownIt

from loomtui.ingest.dates import Dates
from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.front_matter import plain, split_front_matter
from loomtui.ingest.passages import Block, passages

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_LINK = re.compile(r"\]\(<?([^\s()<>\]]{1,500})")
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]{0,80})")
_TASK = re.compile(r"^[ \t>]{0,40}(?:[-*+]|\d{1,9}[.)]) {1,4}\[(.)\] (.+)", re.MULTILINE)
_DUE = re.compile(r"(?:📅|\bdue::?) {0,4}(\d{4}-\d\d-\d\d)")
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]+`", re.MULTILINE | re.DOTALL)
_WINDOW = 2000  # lines parsed at a time


def read(document: Document) -> Found:
    properties, body = split_front_matter(whole_text(document))
    named = {key.casefold(): value for key, value in properties.items()}
    dates = Dates(document.zone)
    in_name = re.search(r"\d{4}-\d\d-\d\d", document.path.stem)
    written = (*(named.get(key) for key in ("date", "published", "created")), in_name and in_name[0])
    listed = "\n".join(f"{key}: {text}" for key, value in properties.items() if (text := plain(value)))
    found = passages(
        _blocks(listed, body),
        plain(named.get("title")) or document.path.stem,
        author=plain(named.get("author") or named.get("authors")) or None,
        time=next(filter(None, map(dates.maybe, written)), None),
    )
    for number, entry in enumerate(found):
        meta = _marks(entry.text)
        if number == 0 and properties:
            meta["front_matter"] = properties
            _extend(meta, "links", _WIKI_LINK.findall(str(properties)))
            _extend(meta, "tags", re.findall(r"[\w/-]+", plain(named.get("tags"))))
        yield replace(entry, meta=meta)


@cache
def _parser() -> MarkdownIt:
    """Block structure only: inline markup is left as it is written."""
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])


def _blocks(properties: str, body: str) -> Iterator[Block]:
    """Every line of `body` lands in one block. Parsing a window at a time bounds the parser's time and memory."""
    yield Block(properties)
    lines = body.split("\n")
    offset, fence = 0, ""
    while offset < len(lines):
        window = [fence] * bool(fence) + lines[offset : offset + _WINDOW]
        tokens = _parser().parse("\n".join(line[:400] for line in window))
        starts = [(token.map[0], at) for at, token in enumerate(tokens) if token.level == 0 and token.map]
        more = offset + _WINDOW < len(lines)
        # The last block may go on past the window, so the next window starts with it.
        stop = starts.pop()[0] if more and len(starts) > 1 else len(window)
        for (start, at), end in zip(starts, [*(start for start, _ in starts[1:]), stop], strict=False):
            text = "\n".join(window[max(start, bool(fence)) : end])
            if tokens[at].type == "heading_open":
                yield Block(text, int(tokens[at].tag[1]), tokens[at + 1].content)
            else:
                yield Block(text)
        offset += stop - bool(fence)
        last = tokens[-1] if tokens and stop == len(window) else None
        fence = last.markup if last and last.type == "fence" and last.map and last.map[1] == stop else ""


def _marks(text: str) -> dict[str, Any]:
    text = _CODE.sub("", text)
    meta: dict[str, Any] = {}
    _extend(meta, "links", [*_WIKI_LINK.findall(text), *_LINK.findall(text)])
    _extend(meta, "tags", _TAG.findall(text))
    for mark, task in _TASK.findall(text):
        due = _DUE.search(task)
        meta.setdefault("tasks", []).append({"text": task.strip(), "done": mark in "xX-", "due": due and due[1]})
    return meta


def _extend(meta: dict[str, Any], key: str, values: list[str]) -> None:
    if values:
        meta[key] = list(dict.fromkeys([*meta.get(key, ()), *values]))
