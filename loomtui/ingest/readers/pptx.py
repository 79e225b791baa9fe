"""PowerPoint decks, slide by slide, with tables, diagrams, comments and the speaker's notes."""

from collections.abc import Iterator
from datetime import UTC
from typing import Any

from pptx import Presentation

from loomtui.ingest import office
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.passages import Block, passages
from loomtui.ingest.problems import Unreadable

_WORDED_PARTS = ("/notesSlide", "/diagramData", "/chart", "/comments")


def read(document: Document) -> Found:
    deck = Presentation(office.checked(document, "PowerPoint"))
    properties = deck.core_properties
    time = Dates(UTC).maybe(properties.created)
    found = False
    for number, slide in enumerate(deck.slides, 1):
        parts = [link.target_part for link in slide.part.rels.values() if link.reltype.endswith(_WORDED_PARTS)]
        texts = ("\n".join(_lines(office.parse_xml(part.blob))) for part in (slide.part, *parts))
        author, place = properties.author or None, f"slide {number}"
        for entry in passages(map(Block, texts), document.path.stem, author=author, time=time, place=place):
            found = True
            yield entry
    if not found:
        raise Unreadable("has no text")


def _lines(element: Any) -> Iterator[str]:
    """From the XML, since the library's shapes leave out diagrams and comments."""
    name = office.name_of(element)
    if name == "tr":
        yield " | ".join(" ".join(_lines(cell)) for cell in element.iterfind("{*}tc"))
    elif name == "p":
        runs = (run.findtext("{*}t") or " " for run in element if office.name_of(run) in ("r", "br"))
        yield from filter(None, ["".join(runs).strip()])
    elif name in ("text", "v") and element.text:
        yield element.text
    elif name != "Fallback":
        for child in element:
            yield from _lines(child)
