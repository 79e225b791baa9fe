"""One mail in a file: an `.eml`, or a message of a Maildir."""

import codecs

from loomtui.ingest import limits
from loomtui.ingest.decoding import decode, wide_encoding
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail.message import is_discarded, is_sent_folder, read_mail


def read(document: Document) -> Found:
    data = document.content(limits.MESSAGE)
    if wide_encoding(data):
        data = decode(data).encode()
    folder = document.path.parent
    in_maildir = folder.name in ("cur", "new")
    if in_maildir and is_discarded(document.path.name):
        return
    sent = in_maildir and is_sent_folder(folder.parent.name)
    yield from read_mail(data.removeprefix(codecs.BOM_UTF8).lstrip(), document, sent=sent)
