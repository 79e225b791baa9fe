"""One mail in a file: an `.eml`, or a message of a Maildir."""

import codecs

from loomtui.ingest import limits
from loomtui.ingest.decoding import decode, wide_encoding
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail.folders import role_of_file
from loomtui.ingest.mail.message import read_mail


def read(document: Document) -> Found:
    data = document.content(limits.MESSAGE)
    if wide_encoding(data):
        data = decode(data).encode()
    yield from read_mail(data.removeprefix(codecs.BOM_UTF8).lstrip(), document, folder=role_of_file(document.path))
