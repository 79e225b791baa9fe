"""What the exports of assistants share: branches, documents written in the chat, and parts of unknown types."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from loomtui.domain.records import Entry
from loomtui.ingest.passages import paragraphs, passages

_TEXT_KEYS = ("title", "pretext", "text", "content", "value", "code", "file_text", "result")


def branch(parents: Mapping[str, str | None], last: str | None) -> list[str]:
    """The ids from the first message to `last`. Each edit or retry starts a branch of its own."""
    path: dict[str, None] = {}
    while last is not None and last in parents and last not in path:
        path[last] = None
        last = parents[last]
    return list(reversed(path))


def texts_in(value: object) -> Iterator[str]:
    """The words in a part whose layout is not known."""
    if isinstance(value, list):
        for item in value:
            yield from texts_in(item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, str) and key in _TEXT_KEYS and inner.strip():
                yield inner
            else:
                yield from texts_in(inner)


def document_in(turn: Entry, name: str, text: str) -> Iterator[Entry]:
    """A document that came with a turn, in that turn's thread and voice."""
    for passage in passages(paragraphs(text), name, author=turn.author, time=turn.time):
        yield replace(
            passage, thread=turn.thread, voice=turn.voice, source_id=f"{turn.source_id}/{name}{passage.source_id}"
        )
