"""Walks a mail's MIME tree for its text and its attachments."""

import re
from dataclasses import dataclass, field
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import collapse_rfc2231_value
from typing import Any

from loomtui.ingest import limits
from loomtui.ingest.decoding import decode
from loomtui.ingest.mail.headers import decode_words
from loomtui.ingest.problems import Unreadable

_CHUNK = 65_536
_SCHEDULING = re.compile(rb"(?im)^METHOD:(?!PUBLISH)")
_UNNAMED = {"text/calendar": "invitation.ics", "application/pdf": "attachment.pdf", "text/plain": "attachment.txt"}


@dataclass(slots=True)
class Parts:
    texts: list[str] = field(default_factory=list)
    files: list[tuple[str, Message]] = field(default_factory=list)
    mails: list[Message] = field(default_factory=list)  # attached, or in a digest

    @property
    def is_invitation(self) -> bool:
        """A calendar file that someone merely attached has no method, or only publishes."""
        calendars = (part for name, part in self.files if name.lower().endswith(".ics"))
        return any(_SCHEDULING.search(payload(part)) for part in calendars)


class _Part(Message):
    """Stops the standard parser where it would take quadratic time: on long parameters and on deep nesting."""

    depth = 0

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name, value[: 4000 if name.lower().startswith("content-") else 32_000])

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > limits.MIME_DEPTH:
            raise Unreadable(f"has parts nested more than {limits.MIME_DEPTH} deep")
        super().attach(payload)


def parse_mail(data: bytes) -> Message:
    parser = BytesFeedParser(_Part)
    for start in range(0, len(data), _CHUNK):  # Fed whole, it would hold the mail several times over.
        parser.feed(data[start : start + _CHUNK])
    return parser.close()


def parts_of(message: Message) -> Parts:
    parts = Parts()
    _collect(message, parts)
    return parts


def payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _collect(part: Message, parts: Parts) -> None:
    kind = part.get_content_type()
    if part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind in ("message/rfc822", "message/global"):
            parts.mails += children
        elif kind.startswith("multipart/"):
            before = len(parts.texts)
            for child in children:
                _collect(child, parts)
            if kind == "multipart/alternative":
                parts.texts[before:] = _best(parts.texts[before:])
        return
    name = _file_name(part)
    inline = part.get_content_disposition() != "attachment" and not (name and parts.texts)
    # A multipart whose boundary is missing arrives here as one piece of text.
    if inline and (kind in ("text/plain", "text/html", "text/enriched") or kind.startswith("multipart/")):
        parts.texts.append(_text(part))
    elif name := name or _UNNAMED.get(kind, ""):
        parts.files.append((name, part))


def _best(versions: list[str]) -> list[str]:
    """The plain version, unless it lacks most words of the one that mail programs show. Then it is a stub."""
    if len(versions) < 2:
        return versions
    plain, shown = (set(re.findall(r"\w+", re.sub(r"http\S+", "", versions[at].lower()))) for at in (0, -1))
    return versions[-1:] if len(shown - plain) > len(shown & plain) else versions[:1]


def _text(part: Message) -> str:
    text = decode(payload(part), part.get_content_charset())
    if part.get_content_type() == "text/html":
        from loomtui.ingest.markup import parse_html

        return parse_html(text).text
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        lines = (line.removeprefix(" ") for line in text.split("\n"))
        flows = (line[:-1] + joint if _is_soft(line) else line + "\n" for line in lines)
        text = "".join(flows)
    return text.strip("\n")


def _is_soft(line: str) -> bool:
    return line.endswith(" ") and line != "-- " and not line.startswith(">")


def _file_name(part: Message) -> str:
    # The raw headers are parsed again because the library replaces bytes beyond ASCII before it reads a parameter.
    clean = Message()
    for header, value in part.raw_items():
        if header.lower() in ("content-type", "content-disposition"):
            clean[header] = decode(str(value).encode("utf-8", "surrogateescape"))
    name = clean.get_param("filename", header="content-disposition") or clean.get_param("name") or ""
    return re.split(r"[/\\]", decode_words(" ".join(collapse_rfc2231_value(name).split())))[-1][-200:]
