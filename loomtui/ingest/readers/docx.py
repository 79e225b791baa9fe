"""Word documents: body, tables, text boxes, notes, comments, headers and footers, with tracked changes accepted."""

import re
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

# "Fallback" repeats each text box for older programs.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}


def read(document: Document) -> Found:
    word = _Word(ZipFile(office.checked(document, "Word")))
    if not (blocks := [block for block in word.everything() if block.text.strip()]):
        raise Unreadable("has no text")
    properties = word.part("docProps/core.xml")
    author = (properties.findtext("{*}creator") or "").strip() or None
    time = Dates(document.zone).maybe(properties.findtext("{*}created"))
    return passages(blocks, document.path.stem, author=author, time=time)


class _Word:
    """Names are matched without their namespace, which differs between the strict and the usual format."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        styles = self.part("word/styles.xml").iterfind("{*}style")
        self._levels = {attribute(style, "styleId"): _style_level(style) for style in styles}
        self._notes = {
            (kind, attribute(note, "id")): note
            for kind in _NOTES.values()
            for note in self.part(f"word/{kind}s.xml").iterfind(f"{{*}}{kind}")
        }

    def part(self, name: str) -> Element:
        return office.xml_part(self._archive, name)

    def everything(self) -> Iterator[Block]:
        names = sorted(self._archive.namelist())
        if not (main := next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)):
            raise Unreadable("is not a Word document")
        yield from self._blocks(self.part(main))
        margins = [name for name in names if re.fullmatch(r"word/(?:header|footer)\d*\.xml", name)][:100]
        texts = dict.fromkeys(self._flat(self.part(name)) for name in margins)
        if worded := [text for text in texts if re.search(r"[^\W\d]", text)]:
            yield heading("Headers and footers", 1)
            yield from map(Block, worded)

    def _blocks(self, parent: Element) -> Iterator[Block]:
        for child in parent:
            name = name_of(child)
            if name == "p":
                yield from self._paragraph(child)
            elif name == "tbl":
                yield Block("\n".join(self._rows(child)))
            elif name not in _LEFT_OUT:
                yield from self._blocks(child)

    def _rows(self, parent: Element) -> Iterator[str]:
        for child in parent:
            if name_of(child) != "tr":
                yield from self._rows(child)
            elif any(cells := [self._flat(cell) for cell in child if name_of(cell) in ("tc", "sdt")]):
                yield " | ".join(cells)

    def _flat(self, parent: Element) -> str:
        return " ".join(word for block in self._blocks(parent) for word in (block.heading or block.text).split())

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        after: list[Block] = []
        text = "".join(self._inline(paragraph, after)).strip()
        style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        if text and (level := _outline_level(paragraph) or self._levels.get(style)):
            yield heading(text, level)
        elif text:
            listed = paragraph.find("{*}pPr/{*}numPr") is not None or style.startswith(("ListBullet", "ListNumber"))
            yield Block(f"- {text}" if listed else text)
        yield from after

    def _inline(self, parent: Element, after: list[Block]) -> Iterator[str]:
        """Notes and text boxes follow the paragraph that holds them, so that they land in its passage."""
        for child in parent:
            name = name_of(child)
            if name == "t":
                yield child.text or ""
            elif name in _SIGNS:
                yield _SIGNS[name]
            elif name == "txbxContent":
                after += self._blocks(child)
            elif name in _NOTES:
                kind, id = _NOTES[name], attribute(child, "id")
                if (note := self._notes.pop((kind, id), None)) is not None:
                    label = f"comment by {attribute(note, 'author')}" if kind == "comment" else f"{kind} {id}"
                    after.append(Block(f"[{label}] {self._flat(note)}"))
                    yield "" if kind == "comment" else f" [{label}]"
            elif name not in _LEFT_OUT:
                yield from self._inline(child, after)


def _outline_level(element: Element) -> int:
    level = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
    return int(level) + 1 if re.fullmatch("[0-8]", level) else 0


def _style_level(style: Element) -> int:
    """A style's id is translated, but its built-in name is always English."""
    named = re.fullmatch(r"heading ([1-9])|title", attribute(style.find("{*}name"), "val").lower())
    return int(named[1] or 1) if named else _outline_level(style)
