"""Markdown in which citations are links, and nothing else can act."""

import asyncio
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from textual.widgets import Markdown

from loomtui.domain.conversations import CITATION, ids_in
from loomtui.domain.text import inert
from loomtui.tui.widgets.messages import ItemRequested

LIMIT = 30_000  # characters on screen; copying and export give all
_FRAME_SECONDS = 0.05  # between repaints of a streaming reply, so that keys get their turn
_SCHEME = "loomtui:"


def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    markdown.core.ruler.push("citations", _link_citations)
    return markdown


def code_blocks(text: str) -> list[str]:
    return [token.content for token in parser().parse(text) if token.type in ("fence", "code_block")]


def _link_citations(state: StateCore) -> None:
    for token in state.tokens:
        if token.children:
            token.children = [part for child in token.children for part in _linked(child)]


def _linked(token: Token) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    # Made inert again, since an entity such as &#x202e; is decoded by now.
    for index, piece in enumerate(CITATION.split(inert(token.content))):
        if index % 2 == 0:
            yield Token("text", "", 0, content=piece)
            continue
        for id in ids_in(piece):
            yield Token("link_open", "a", 1, attrs={"href": _SCHEME + id})
            yield Token("text", "", 0, content=f"[{id}]")
            yield Token("link_close", "a", -1)


class Prose(Markdown):
    DEFAULT_CSS = """
    Prose {
        padding: 0; margin: 0; background: transparent;
        MarkdownBlock { link-color: $primary; link-style: none; link-style-hover: underline; }
        & > MarkdownBlock { margin: 1 0 0 0 !important; }
        & > MarkdownBlock:first-child { margin: 0 !important; }
        MarkdownH1, MarkdownH2, MarkdownH3 {
            content-align: left top; text-style: bold; color: $primary; background: transparent;
        }
        MarkdownFence > Label { padding: 0 1; }
    }
    """

    def __init__(self, text: str = "") -> None:
        super().__init__(parser_factory=parser, open_links=False)
        self._wanted, self._shown = text, ""
        self._drawing = True  # until it is mounted
        self.drawn = asyncio.Event()

    def on_mount(self) -> None:
        self.call_later(self._draw)

    def on_unmount(self) -> None:
        self.drawn.set()

    def show(self, text: str) -> None:
        """Text that only grew is appended. What arrives during a repaint goes into the next one."""
        self._wanted = text
        if not self._drawing and text != self._shown:
            self._draw()

    def _draw(self) -> None:
        self._drawing = True
        self.drawn.clear()
        self.run_worker(self._catch_up)  # type: ignore[arg-type]

    async def _catch_up(self) -> None:
        try:
            while (text := self._wanted) != self._shown and self.is_attached:
                before, self._shown = self._shown, text
                if before and text.startswith(before) and len(text) <= LIMIT:
                    await self.append(inert(text[len(before) :]))
                elif len(before) <= LIMIT or text[:LIMIT] != before[:LIMIT]:
                    await self.update(
                        inert(text[:LIMIT]) + "\n\n*… Copy or export it for the rest.*" * (len(text) > LIMIT)
                    )
                if before:
                    await asyncio.sleep(_FRAME_SECONDS)
        finally:
            self._drawing = False
            self.drawn.set()

    def on_markdown_link_clicked(self, event: Markdown.LinkClicked) -> None:
        event.stop()
        if event.href.startswith(_SCHEME):
            self.post_message(ItemRequested(event.href.removeprefix(_SCHEME)))
        else:
            self.app.copy_to_clipboard(inert(event.href))
            self.notify(f"Copied {event.href}")
