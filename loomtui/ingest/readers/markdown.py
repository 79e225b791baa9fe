"""Markdown, Obsidian and Logseq notes. Passages keep their source text, so checkboxes and markers stay as written."""

from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt

from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.front_matter import page_properties, split_front_matter
from loomtui.ingest.notes import note
from loomtui.ingest.passages import Block

_WINDOW = 2000  # lines parsed at a time


def read(document: Document) -> Found:
    properties, body = split_front_matter(whole_text(document))
    return note(document, properties or page_properties(body), _blocks(body), listed=bool(properties))


@cache
def _parser() -> MarkdownIt:
    """Block structure only: inline markup is left as it is written."""
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])


def _blocks(body: str) -> Iterator[Block]:
    """Every line of `body` lands in one block. Parsing a window at a time bounds the parser's time and memory."""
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
