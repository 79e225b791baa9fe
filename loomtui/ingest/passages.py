"""Cuts a document into passages that follow its structure and are short enough to embed and to cite."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from loomtui.domain.records import Entry, Layer
from loomtui.domain.text import one_line

SIZE = 1200  # characters; about what a small embedding model reads


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, list, table or heading. It is cut only if it is longer than a passage."""

    text: str
    level: int = 0  # of a heading
    heading: str = ""


def heading(text: str, level: int) -> Block:
    return Block(f"{'#' * level} {text}", level, text)


def paragraphs(text: str) -> Iterator[Block]:
    return (Block(part) for part in re.split(r"\n[^\S\n]*\n", text))


def passages(
    blocks: Iterable[Block], title: str, *, author: str | None = None, time: datetime | None = None, place: str = ""
) -> Iterator[Entry]:
    """Ids count within a section, so that an edit to one section leaves the ids of the others alone."""
    numbers: Counter[str] = Counter()
    for headings, texts in _sections(blocks):
        where = " › ".join(filter(None, (place, *headings)))
        for text in packed(texts):
            numbers[where] += 1
            yield Entry(
                text=text,
                layer=Layer.KNOWLEDGE,
                kind="passage",
                source_id=f"{where}#{numbers[where]}",
                title=one_line(title),
                place=where or None,
                author=author,
                time=time,
            )


def packed(texts: Iterable[str], between: str = "\n\n") -> Iterator[str]:
    passage = ""
    for text in texts:
        for piece in _pieces(text):
            # A very short opening, such as a heading, stays with what follows it.
            if len(passage) > SIZE // 8 and len(passage) + len(piece) > SIZE:
                yield passage
                passage = ""
            passage = passage + between + piece if passage else piece
    if passage:
        yield passage


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[list[str], list[str]]]:
    path: dict[int, str] = {}
    texts: list[str] = []
    has_body = False
    for block in blocks:
        if not block.text.strip():
            continue
        if block.level:
            if has_body or any(level >= block.level for level in path):
                yield list(path.values()), texts
                texts = []
            path = {level: name for level, name in path.items() if level < block.level}
            path[block.level] = one_line(block.heading, 80)
        has_body = not block.level
        texts.append(block.text)
    yield list(path.values()), texts


def _pieces(text: str) -> Iterator[str]:
    """`text`, cut at the last line end, sentence end or space that keeps each piece within the size."""
    start = 0
    while start < len(text):
        end = start + SIZE
        if end < len(text):
            cuts = ((text.rfind(mark, start + SIZE // 4, end), mark) for mark in ("\n", ". ", "。", " "))
            end = next((at + len(mark) for at, mark in cuts if at >= 0), end)
        if piece := text[start:end].strip("\n").rstrip():
            yield piece
        start = end
