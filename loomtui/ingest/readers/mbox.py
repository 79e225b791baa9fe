"""A mailbox in one file, read a message at a time. The standard `mailbox` module fails on real archives."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from loomtui.domain.records import Entry
from loomtui.ingest import limits
from loomtui.ingest.decoding import decode, wide_encoding
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail.folders import role_of_folder, role_of_labels
from loomtui.ingest.mail.headers import decode_words
from loomtui.ingest.mail.message import read_mail
from loomtui.ingest.problems import Skipped
from loomtui.ingest.read import read_document

# Not every program escapes "From " in a body, so a true separator is known by its date and by the header after it.
_SEPARATOR = re.compile(r"From (?:-|MAILER-DAEMON|\S+@\S+\s*$|.{0,300}?\d:\d\d)")
_HEADER = re.compile(r"[!-9;-~]{1,80}:")
_DELIVERED = re.compile(r"\w{3} \w{3} +\d+ \d+:\d\d.{0,20}\d{4}")
# Google's export puts these two first, where a sender cannot.
_GMAIL_LABELS = re.compile(rb"X-GM-THRID: \d+ *\nX-Gmail-Labels:(.*(?:\n[ \t].*)*)")
_DELETED = re.compile(rb"X-Mozilla-Status: [0-9a-f]{3}[89a-f]\n")
_MARKS = "\ufeff\xef\xbb\xbf"


def read(document: Document) -> Found:
    path = document.path
    folder = role_of_folder(path.parent.name if path.name == "mbox" else path.name)
    roots: dict[str | None, str | None] = {}
    for number, (separator, data) in enumerate(_messages(document), 1):
        if data is None:
            yield document.problem(f"message {number} {limits.too_large(limits.MESSAGE)}")
            continue
        delivered = _DELIVERED.search(separator)
        reader = partial(read_mail, data, folder=_role(data) or folder, received=delivered[0] if delivered else None)
        for found in read_document(document, reader):
            if isinstance(found, Skipped):
                yield found
                continue
            if not isinstance(found, Entry):
                yield replace(found, reason=f"message {number}: {found.reason}")
                continue
            # A reply that names only its parent joins the parent's thread.
            if found.thread in roots:
                found = replace(found, thread=roots[found.thread])
            if found.mail and found.thread != found.source_id:
                roots[found.source_id] = found.thread
            yield found


def _role(data: bytes) -> str | None:
    """What the program that wrote the mailbox noted above a mail's own headers."""
    if labels := _GMAIL_LABELS.match(data):
        return role_of_labels(decode_words(" ".join(decode(labels[1]).split())).split(","))
    return "trash" if _DELETED.match(data) else None


def _messages(document: Document) -> Iterator[tuple[str, bytes | None]]:
    """Each message after its separator line; `None` for one past the limit."""
    wide = wide_encoding(document.head())
    separator = pending = ""
    message = io.BytesIO()
    with document.open() as raw:
        # Latin-1 leaves every byte as it is, for each mail to be decoded by its own character set.
        file = io.TextIOWrapper(raw, wide or "latin-1", errors="replace")
        for line in iter(partial(file.readline, limits.MB), ""):
            if pending:
                if _HEADER.match(line):
                    yield from _finished(separator, message)
                    separator, message = pending, io.BytesIO()
                else:
                    line = pending + line
                pending = ""
            if "From " in line[:12]:
                if _SEPARATOR.match(line.lstrip(_MARKS)[:400]):
                    pending = line
                    continue
                line = re.sub("^>(>*From )", r"\1", line)
            if message.tell() <= limits.MESSAGE:
                message.write(line.encode("utf-8" if wide else "latin-1"))
    yield from _finished(separator, message)


def _finished(separator: str, message: io.BytesIO) -> Iterator[tuple[str, bytes | None]]:
    if message.tell() > limits.MESSAGE:
        yield separator, None
    elif data := message.getvalue().lstrip(b"\xef\xbb\xbf \t\n").rstrip(b"\x1a\0"):
        yield separator, data
