"""One mail as entries: its own words, then what it quotes or forwards, then its attachments."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from email.message import Message
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath

from loomtui.domain.records import BY_MAIL, Entry, Layer, Mail, Voice
from loomtui.domain.text import one_line
from loomtui.ingest import formats
from loomtui.ingest.dates import Dates, time_before
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.mail import folders
from loomtui.ingest.mail.headers import Headers
from loomtui.ingest.mail.parts import Parts, parse_mail, parts_of, payload
from loomtui.ingest.mail.quotes import Body, split_body
from loomtui.ingest.problems import Problem, Skipped, Unreadable
from loomtui.ingest.read import read_inside

_NOTHING_TO_READ = ("has no ", "needs a password", "is damaged")
_KEEP_THEIR_KIND = ("quoted", "notice")
_MOST_OLDER = 200  # mails inside one; the rest stay only in its `quoted`


def read_mail(
    data: bytes,
    document: Document,
    *,
    sent: bool = False,
    received: datetime | str | None = None,
    folder: str | None = None,
) -> Found:
    """`sent` says that the mail lay in the user's own sent folder, which alone makes it the user's word.

    `folder` is the role of the place where it lay, if that is known only by its name.
    """
    message = parse_mail(data)
    if "X-Mozilla-Draft-Info" in message or message.get("X-Unsent") == "1":
        folder = folder or "drafts"
    if folder in folders.LEFT_OUT:
        id = Headers(message).mail().message_id
        return iter([Skipped(document.name, folders.LEFT_OUT[folder], "mail", id)])
    return _entries(message, replace(document, sent=sent or folder == folders.SENT), received)


def _entries(message: Message, document: Document, received: datetime | str | None) -> Found:
    headers = Headers(message)
    if not any(name in headers for name in ("from", "to", "subject", "date", "message-id", "content-type")):
        raise Unreadable("is not a mail: it has no mail headers")
    parts = parts_of(message)
    subject, author = one_line(headers.text("subject"), 500), headers.author()
    body = split_body("\n\n".join(parts.texts), subject, author or "")
    names = tuple(dict.fromkeys(name for name, _ in parts.files))
    mail = replace(
        headers.mail(),
        sent=document.sent,
        quoted=body.quoted,
        attachments=names,
        invitation=parts.is_invitation,
        names=headers.recipient_names() if document.sent else (),
    )
    dates = Dates(document.zone)
    time = headers.time(dates, document.now) or dates.maybe(received)
    id = mail.message_id or hashlib.sha256(ascii((mail.sender, subject, time, parts.texts)).encode()).hexdigest()[:16]
    entry = Entry(
        text=body.own or subject or (f"Attached: {', '.join(names)}" if names else "(no text)"),
        kind="mail",
        voice=Voice.USER if mail.sent else Voice.OUTSIDE,
        source_id=id,
        thread=next(iter(mail.references), mail.in_reply_to or id),
        author=author,
        time=time,
        title=subject or None,
        mail=mail,
    )
    attached: Iterable[Entry | Problem] = _attachments(parts, entry, document)
    if mail.invitation and not mail.sent:
        attached = list(attached)
        if body.own and any(isinstance(one, Entry) and _awaits_answer(one, mail) for one in attached):
            # A calendar program wrote the body, "Going?" included. The event is what asks.
            attached.append(replace(entry, kind="quoted", source_id=f"{id}/quoted/0", mail=None))
            quoted = f"{body.own}\n{body.quoted}".strip()
            entry = replace(entry, text="(a calendar invitation)", mail=replace(mail, quoted=quoted))
    yield entry
    yield from _older_mails(body, entry, document)
    yield from attached


def _awaits_answer(entry: Entry, mail: Mail) -> bool:
    """Not so when a guest passes their invitation on to someone else, with words of their own."""
    guests = entry.event.attendees if entry.event and not entry.event.cancelled else {}
    return any(guests.get(address) == "needs-action" for address in (*mail.to, *mail.cc))


def _older_mails(body: Body, mail: Entry, document: Document) -> Iterator[Entry]:
    """Each under its own author and date. Memory keeps a quoted one only if it has no other copy of those words."""
    numbers: Counter[str] = Counter()
    newer = mail
    for older in body.older[:_MOST_OLDER]:
        kind = "forwarded" if older.intro.forward else "quoted"
        numbers[kind] += 1
        newer = Entry(
            text=older.text,
            kind=kind,
            source_id=f"{mail.source_id}/{kind}" + (f"/{numbers[kind]}" if numbers[kind] > 1 else ""),
            thread=mail.thread,
            author=older.intro.author or "unknown sender",
            time=time_before(older.intro.date, mail.time or document.now),
            title=one_line(older.intro.subject, 500) or mail.title,
            meta={"passed_on_by": newer.author, "passed_on_at": newer.time and newer.time.isoformat()},
        )
        yield newer


def _attachments(parts: Parts, mail: Entry, document: Document) -> Found:
    try:
        yield from _each_attachment(parts, mail, document)
    except Unreadable as error:
        yield document.problem(error)


def _each_attachment(parts: Parts, mail: Entry, document: Document) -> Found:
    for number, inner in enumerate(parts.mails, 1):
        name = f"attached mail {number}"
        if inner.keys():
            yield from _attached(
                _entries(inner, replace(document.inner(name, 0, BytesIO), sent=False), None), mail, name
            )
    seen: set[bytes] = set()
    for number, (name, part) in enumerate(parts.files, 1):
        path = PurePosixPath(name)
        data = payload(part) if formats.by_name(path) else b""
        if data and data not in seen and formats.worth_reading(path, partial(BytesIO, data)):
            seen.add(data)  # An invitation comes twice: inline and as a file.
            inside = document.inner(name, len(data), partial(BytesIO, data))
            yield from _attached(read_inside(inside, str(number)), mail, name)
        elif data not in seen and part.get_content_maintype() != "image":
            yield Skipped(document.name, formats.not_read(path), "attachment")


def _attached(found: Found, mail: Entry, name: str) -> Found:
    """Whoever made an attachment, it is neither the user's word nor a mail that waits for their answer."""
    for entry in found:
        if isinstance(entry, Problem):
            # A scan, a locked statement or a broken file is no fault of the mail's, which still lists it by name.
            harmless = isinstance(entry, Skipped) or entry.reason.startswith(_NOTHING_TO_READ)
            yield Skipped(entry.path, entry.reason) if harmless else entry
            continue
        if entry.event:
            # The added line keeps it apart from the calendar's own copy, which may later change.
            yield replace(entry, text=f"{entry.text}\n{BY_MAIL}{mail.author or 'an unknown sender'}")
            continue
        yield replace(
            entry,
            kind="forwarded" if entry.layer is Layer.RAW and entry.kind not in _KEEP_THEIR_KIND else entry.kind,
            voice=Voice.OUTSIDE,
            source_id=entry.source_id and f"{mail.source_id}/{entry.source_id}",
            thread=mail.thread,
            title=name if entry.layer is Layer.KNOWLEDGE else entry.title,
            author=entry.author or mail.author,
            time=entry.time or (None if "passed_on_by" in entry.meta else mail.time),
            mail=None,
            meta={key: value for key, value in entry.meta.items() if key != "person"},  # Nobody else names my people.
        )
