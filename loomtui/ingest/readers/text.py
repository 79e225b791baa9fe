"""Plain text, in passages of whole paragraphs."""

from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import paragraphs, passages


def read(document: Document) -> Found:
    return passages(paragraphs(whole_text(document)), document.path.stem)
