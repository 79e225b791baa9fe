"""OpenDocument text: body, lists, tables, frames, notes and comments, with tracked changes accepted."""

from collections.abc import Iterator
from zipfile import ZipFile

from lxml.etree import _Element as Element

from loomtui.ingest import office
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.office import attribute, name_of
from loomtui.ingest.passages import Block, heading, passages
from loomtui.ingest.problems import Unreadable

_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_ASIDES = {"note": "[note] ", "annotation": "[comment] ", "frame": "", "custom-shape": ""}


def read(document: Document) -> Found:
    archive = ZipFile(office.checked(document, "Writer"))
    if office.xml_part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("needs a password; save a copy without one")
    if not (blocks := [block for block in _blocks(office.xml_part(archive, "content.xml")) if block.text.strip()]):
        raise Unreadable("has no text")
    properties = office.xml_part(archive, "meta.xml")
    author = properties.findtext(".//{*}initial-creator") or properties.findtext(".//{*}creator") or None
    time = Dates(document.zone).maybe(properties.findtext(".//{*}creation-date"))
    return passages(blocks, document.path.stem, author=author, time=time)


def _blocks(parent: Element) -> Iterator[Block]:
    for child in parent:
        name = name_of(child)
        if name in ("p", "h"):
            asides: list[Block] = []
            text, level = "".join(_inline(child, asides)).strip(), attribute(child, "outline-level")
            if name == "h" and text:
                yield heading(text, int(level) if len(level) == 1 and level in "123456789" else 1)
            elif text:
                yield Block(f"- {text}" if name_of(parent) == "list-item" else text)
            yield from asides
        elif name == "table-row":
            yield Block(" | ".join(map(_flat, child)).strip("| "))
        elif name != "tracked-changes":  # which holds what was deleted
            yield from _blocks(child)


def _flat(parent: Element) -> str:
    return " ".join(block.heading or block.text for block in _blocks(parent))


def _inline(parent: Element, asides: list[Block]) -> Iterator[str]:
    yield parent.text or ""
    for child in parent:
        name = name_of(child)
        if name in _ASIDES:
            asides.append(Block(_ASIDES[name] + _flat(child)))
        else:
            yield from _SIGNS.get(name) or _inline(child, asides)
        yield child.tail or ""
