"""PDF text, page by page. Pictures of text are not recognised."""

import logging
import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from io import BytesIO

from pypdf import PasswordType, PdfReader

from loomtui.domain.text import one_line
from loomtui.ingest import limits
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import paragraphs, passages
from loomtui.ingest.problems import Unreadable

# It warns of every flaw that it works round, which would land on the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures and joined Arabic forms, which nobody types


def read(document: Document) -> Found:
    data = document.content(limits.BINARY)
    if b"%PDF-" not in data[:1024]:
        raise Unreadable("is not a PDF file")
    pdf = PdfReader(BytesIO(data))
    # Many files are locked only against editing, and open with no password.
    if pdf.is_encrypted and pdf.decrypt("") is PasswordType.NOT_DECRYPTED:
        raise Unreadable("needs a password; save a copy without one")
    if len(pdf.pages) > limits.PAGES:
        raise Unreadable(f"has more than the limit of {limits.PAGES:,} pages")
    author, time = _origin(pdf, Dates(document.zone))
    found = False
    for number, page in enumerate(pdf.pages, 1):
        try:
            text = page.extract_text()
        except Exception:  # One damaged page must not cost the others.
            yield document.problem(f"page {number} is damaged")
            continue
        document.allowance.spend(len(text))
        text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
        for entry in passages(paragraphs(text), document.path.stem, author=author, time=time, place=f"page {number}"):
            found = True
            yield entry
    if not found:
        raise Unreadable("has no text; if it is a scan, run it through text recognition first")


def _origin(pdf: PdfReader, dates: Dates) -> tuple[str | None, datetime | None]:
    author = time = None
    with suppress(Exception):  # Broken properties are no reason to refuse the text.
        if properties := pdf.metadata:
            author = one_line(str(properties.author or "")) or None
            time = dates.maybe(properties.creation_date)
    return author, time
