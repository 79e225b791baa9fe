"""The table of file formats. To add one, write `readers/NAME.py` with `read(document)` and give it a row here."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from loomtui.domain.records import Entry
from loomtui.ingest.decoding import decode, is_binary
from loomtui.ingest.document import Document, Opener
from loomtui.ingest.problems import Problem

Found = Iterator[Entry | Problem]


@dataclass(frozen=True, slots=True)
class Format:
    module: str  # under readers/, imported on first use
    suffixes: str
    opening: str | None = None  # a pattern for how such a file starts, for one whose name does not tell
    sign: str | None = (
        None  # for a suffix that other things share: a pattern in the name or start of those worth reading
    )

    @property
    def read(self) -> Callable[[Document], Found]:
        reader: Callable[[Document], Found] = import_module(f"loomtui.ingest.readers.{self.module}").read
        return reader


_MAIL_HEADER = r"(?i:return-path|received|delivered-to|message-id|mime-version|from|to|date|subject|x-[\w-]+):"

_CONVERSATION = (
    r'(?i)^conversations[-\d]*\.json|^result\.json \{\s*"about"'
    r'|"(?:mapping|chat_messages|prompt_template|participants|chats|messages|text|ts)"\s*:'
)
# Text in which a person's words are buried under a program's.
_SOURCE_SUFFIXES = {
    ".rtf",
    ".xml",
    ".enex",
    ".mht",
    ".mhtml",
    ".ipynb",
    ".svg",
    ".opml",
    ".ps",
    ".eps",
    ".fodt",
    ".ldif",
}
_SOURCE_OPENING = re.compile(r'\s*(?:<\?xml|%!PS|\[?\s*\{\s*"|BEGIN:V|<[\w:]+ xmlns)')

PLAIN = Format("text", ".txt .text .rst .adoc")
MAIL = Format("eml", ".eml", rf"(?:{_MAIL_HEADER}.*\n(?:.+\n){{0,40}}?){{2}}{_MAIL_HEADER}")
FORMATS = (
    Format("markdown", ".md .markdown .mdown .mkd .mdx .qmd"),
    Format("org", ".org"),
    Format("jsonl", ".jsonl .ndjson"),
    Format("html", ".html .htm .xhtml", r"\s*<(?i:!doctype html|html)"),
    Format("pdf", ".pdf", "%PDF-"),
    Format("docx", ".docx .docm .dotx"),
    Format("xlsx", ".xlsx .xlsm"),
    Format("pptx", ".pptx .pptm"),
    Format("odt", ".odt .ott"),
    Format("vcf", ".vcf .vcard", r"\s*(?i:begin:vcard)"),
    Format("table", ".csv .tsv .tab"),
    Format("mbox", ".mbox .mbx", r"From (?:-|\S.*\d\d:\d\d).*\r?\n[\w-]+:"),
    MAIL,
    Format("emlx", ".emlx"),
    Format("ics", ".ics .ical .icalendar", r"\s*(?i:begin:vcalendar)"),
    Format("transcript", ".vtt .srt", "WEBVTT"),
    Format("json", ".json", sign=_CONVERSATION),
    Format("zip", ".zip"),
    PLAIN,
)
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}


def by_name(path: PurePath) -> Format | None:
    # A Maildir message is named after the host that delivered it, so its "suffix" means nothing.
    if path.parent.name in ("cur", "new") and re.match(r"\d{9,}[._]", path.name):
        return MAIL
    return _BY_SUFFIX.get(path.suffix.lower())


def by_content(head: bytes) -> Format | None:
    start = _start(head)
    return next((format for format in FORMATS if format.opening and re.match(format.opening, start)), None)


def worth_reading(path: PurePath, open: Opener) -> bool:
    """For a file that was found in a folder, an archive or a mail, and not named by the user."""
    format = by_name(path)
    if format and not format.sign:
        return True
    if not format and path.suffix:
        return False
    with open() as file:
        head = file.read(8192)
    if format and format.sign:
        return re.search(format.sign, f"{path.name} {_start(head)}") is not None
    return by_content(head) is not None  # Mail programs give their mailboxes no suffix.


def is_markup(path: PurePath, head: bytes) -> bool:
    """Whether it is in a format that has no reader, though it could be opened as text."""
    if head.startswith(b"{\\rtf"):  # Editors save it under any name.
        return True
    if by_name(path):
        return False
    return path.suffix.lower() in _SOURCE_SUFFIXES or bool(not by_content(head) and _SOURCE_OPENING.match(_start(head)))


def not_read(path: PurePath) -> str:
    """Why a file that is not `worth_reading` was left out."""
    if path.suffix.lower() == ".json":
        return "is JSON, but not a conversation"
    return f"is in a format that is not read ({path.suffix.lower()[:12] or 'no suffix'})"


def _start(head: bytes) -> str:
    return head.decode("latin-1") if is_binary(head) else decode(head)
