"""One mail as entries: its own words, then what it forwards, then its attachments."""

import hashlib
import re
from dataclasses import replace
from datetime import datetime
from email.message import Message
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath

from loomtui.domain.records import Entry, Layer, Voice
from loomtui.domain.text import one_line
from loomtui.ingest import formats
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail.headers import Headers
from loomtui.ingest.mail.parts import Parts, parse_mail, parts_of, payload
from loomtui.ingest.mail.quotes import split_body
from loomtui.ingest.problems import Problem, Unreadable
from loomtui.ingest.read import read_inside

_NOTHING_TO_READ = ("has no ", "needs a password", "is damaged")
_SENT_FOLDERS = {"sent", "sent mail", "sent items", "sent messages", "sent-mail", "gesendet", "gesendete elemente"}


def is_sent_folder(name: str) -> bool:
    """Also true of `.Sent`, `INBOX.Sent` and `[Gmail]/Sent Mail`."""
    return name.lower().removesuffix(".mbox").replace("/", ".").rpartition(".")[2] in _SENT_FOLDERS


def is_discarded(maildir_name: str) -> bool:
    """Whether a Maildir message is flagged as a draft or as deleted."""
    return re.search(r"[:;!]2,[A-Z]*[DT]", maildir_name) is not None


def read_mail(data: bytes, document: Document, *, sent: bool = False, received: datetime | str | None = None) -> Found:
    """`sent` says that the mail lay in the user's own sent folder, which alone makes it the user's word."""
    return _entries(parse_mail(data), document, sent, received)


def _entries(message: Message, document: Document, sent: bool, received: datetime | str | None) -> Found:
    headers = Headers(message)
    if not any(name in headers for name in ("from", "to", "subject", "date", "message-id", "content-type")):
        raise Unreadable("is not a mail: it has no mail headers")
    parts = parts_of(message)
    subject = one_line(headers.text("subject"), 500)
    body = split_body("\n\n".join(parts.texts), subject)
    names = tuple(dict.fromkeys(name for name, _ in parts.files))
    invitation = any(part.get_content_type() == "text/calendar" for _, part in parts.files)
    mail = replace(headers.mail(), sent=sent, quoted=body.quoted, attachments=names, invitation=invitation)
    dates = Dates(document.zone)
    time = headers.time(dates, document.now) or dates.maybe(received)
    id = mail.message_id or hashlib.sha256(ascii((mail.sender, subject, time, parts.texts)).encode()).hexdigest()[:16]
    entry = Entry(
        text=body.own or subject or (f"Attached: {', '.join(names)}" if names else "(no text)"),
        kind="mail",
        voice=Voice.USER if sent else Voice.OUTSIDE,
        source_id=id,
        thread=next(iter(mail.references), mail.in_reply_to or id),
        author=headers.author(),
        time=time,
        title=subject or None,
        mail=mail,
    )
    yield entry
    if body.forwarded:
        yield replace(
            entry,
            text=body.forwarded,
            kind="forwarded",
            voice=Voice.OUTSIDE,
            source_id=f"{id}/forwarded",
            author=body.forwarded_from or "unknown sender",
            mail=None,
        )
    try:
        yield from _attachments(parts, entry, document)
    except Unreadable as error:
        yield document.problem(error)


def _attachments(parts: Parts, mail: Entry, document: Document) -> Found:
    for number, inner in enumerate(parts.mails, 1):
        name = f"attached mail {number}"
        if inner.keys():
            yield from _attached(_entries(inner, document.inner(name, 0, BytesIO), False, None), mail, name)
    seen: set[bytes] = set()
    for number, (name, part) in enumerate(parts.files, 1):
        path = PurePosixPath(name)
        data = payload(part) if formats.by_name(path) else b""
        if data and data not in seen and formats.worth_reading(path, partial(BytesIO, data)):
            seen.add(data)  # An invitation comes twice: inline and as a file.
            inside = document.inner(name, len(data), partial(BytesIO, data))
            yield from _attached(read_inside(inside, str(number)), mail, name)


def _attached(found: Found, mail: Entry, name: str) -> Found:
    """Whoever made an attachment, it is neither the user's word nor a mail that waits for their answer."""
    for entry in found:
        if isinstance(entry, Problem):
            # A scan, a locked statement or a broken file is no fault of the mail's, which still lists it by name.
            yield from () if entry.reason.startswith(_NOTHING_TO_READ) else (entry,)
            continue
        if entry.event:
            # The added line keeps it apart from the calendar's own copy, which may later change.
            yield replace(entry, text=f"{entry.text}\nCame by mail from {mail.author or 'an unknown sender'}")
            continue
        yield replace(
            entry,
            kind="forwarded" if entry.layer is Layer.RAW else entry.kind,
            voice=Voice.OUTSIDE,
            source_id=entry.source_id and f"{mail.source_id}/{entry.source_id}",
            thread=mail.thread,
            title=name if entry.layer is Layer.KNOWLEDGE else entry.title,
            author=entry.author or mail.author,
            time=entry.time or mail.time,
            mail=None,
        )
