"""HTML to the text that a person would see, with headings, lists, tables and quotations marked as in Markdown."""

import re
from dataclasses import dataclass, field

from lxml import etree

from loomtui.ingest import limits
from loomtui.ingest.passages import Block, heading
from loomtui.ingest.problems import Unreadable

_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "select"}
_PARAGRAPHS = {"p", "pre", "blockquote", "table", "ul", "ol", "dl", "hr", "section", "article", "figure", "body"}
_LINES = {"div", "li", "tr", "dt", "dd", "caption", "header", "footer", "address", "summary", "figcaption", "main"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CHUNK = 16_384
_PADDING = dict.fromkeys(map(ord, "\u200b\u034f\u00ad\ufeff"))


@dataclass(slots=True)
class Page:
    title: str = ""
    meta: dict[str, str] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks)


def parse_html(html: str) -> Page:
    builder = _Builder()
    if html.strip():
        # Events, not a tree: a tree silently drops what lies deeper than 256.
        parser = etree.HTMLParser(target=builder, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
        for start in range(0, len(html), _CHUNK):
            parser.feed(html[start : start + _CHUNK].encode(errors="replace"))
        parser.close()
    return builder.page


class _Builder:
    def __init__(self) -> None:
        self.page = Page()
        self._words: list[str] = []
        self._lines: list[str] = []
        self._links: list[str] = []
        self._bullet = ""
        self._depth = self._unseen = self._quotes = self._verbatim = 0
        self._in_title = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.HTML_DEPTH:  # The parser looks through every open element for each stray end tag.
            raise Unreadable(f"has HTML nested more than {limits.HTML_DEPTH:,} deep")
        if self._unseen or tag in _UNSEEN or "hidden" in attributes or _HIDDEN.search(attributes.get("style", "")):
            self._unseen += 1
            return
        self._break_at(tag)
        self._quotes += tag == "blockquote"
        self._verbatim += tag == "pre"
        self._in_title = tag == "title"
        if tag == "meta" and (name := attributes.get("name") or attributes.get("property")):
            self.page.meta[name.lower()] = attributes.get("content", "")
        elif tag == "br":
            self._end_line(keep_empty=True)
        elif tag == "li":
            self._bullet = "- "
        elif tag in ("td", "th") and self._words:
            self._words.append(" | ")
        elif tag == "a":
            self._links.append(attributes.get("href", ""))
        elif tag == "input" and attributes.get("type") == "checkbox":
            self._words.append("[x] " if "checked" in attributes else "[ ] ")

    def end(self, tag: str) -> None:
        self._depth -= 1
        if self._unseen:
            self._unseen -= 1
            return
        if tag == "a" and self._links:
            link = self._links.pop()
            # Long addresses are trackers; short ones may be what the reader wants back.
            if link.startswith("http") and len(link) <= 100 and self._words and self._words[-1].strip() not in link:
                self._words.append(f" ({link})")
        if tag in _HEADINGS and (text := " ".join("".join([*self._lines, " ", *self._words]).split())):
            self._words, self._lines = [], []
            self.page.blocks.append(Block(f"> {text}") if self._quotes else heading(text, _HEADINGS[tag]))
        self._break_at(tag)
        self._quotes -= tag == "blockquote"
        self._verbatim -= tag == "pre"
        self._in_title = False

    def data(self, text: str) -> None:
        if self._in_title:
            self.page.title += text
        elif not self._unseen and (self._words or self._verbatim or text.strip()):
            self._words.append(text)

    def close(self) -> None:
        self._break_at("body")

    def _break_at(self, tag: str) -> None:
        if tag in _LINES:
            self._end_line()
        elif tag in _PARAGRAPHS or tag in _HEADINGS:
            self._end_line()
            if text := re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines)).strip("\n"):
                self.page.blocks.append(Block(text))
            self._lines = []

    def _end_line(self, keep_empty: bool = False) -> None:
        text = "".join(self._words).translate(_PADDING)
        self._words = []
        text = text.strip("\n") if self._verbatim else " ".join(text.split()).strip("| ")
        if text:
            self._lines += ["> " * min(self._quotes, 5) + line for line in (self._bullet + text).split("\n")]
            self._bullet = ""
        elif keep_empty:
            self._lines.append("")
