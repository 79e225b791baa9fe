"""Org-mode notes. Passages keep their source text, so tasks and their deadlines stay as written."""

import re
from collections.abc import Iterator

from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.note_syntax import declared_keywords
from loomtui.ingest.notes import note
from loomtui.ingest.passages import Block, paragraphs

_KEYWORD = re.compile(r"^#\+(\w+): *(\S.*)", re.MULTILINE)
# A heading stays with the line of dates under it.
_HEADING = re.compile(r"^(\*{1,20}) (.*)(?:\n[ \t]*(?:DEADLINE|SCHEDULED|CLOSED): .*){0,2}", re.MULTILINE)


def read(document: Document) -> Found:
    text = whole_text(document)
    properties = {key.lower(): value for key, value in reversed(_KEYWORD.findall(text[:4000]))}
    return note(document, properties, _blocks(text), listed=False, keywords=declared_keywords(text))


def _blocks(text: str) -> Iterator[Block]:
    at = 0
    for heading in _HEADING.finditer(text):
        yield from paragraphs(text[at : heading.start()])
        yield Block(heading[0], len(heading[1]), heading[2])
        at = heading.end()
    yield from paragraphs(text[at:])
