"""Plain text, in passages of whole paragraphs, unless it is a chat that WhatsApp exported."""

from loomtui.ingest.dates import time_in_name
from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.exports import whatsapp
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import paragraphs, passages


def read(document: Document) -> Found:
    text = whole_text(document)
    if whatsapp.is_chat(text):
        return whatsapp.chat(text, document)
    return passages(paragraphs(text), document.path.stem, time=time_in_name(document.path, document.zone))
