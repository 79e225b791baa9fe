"""The notes and comments on the cells of a sheet, which openpyxl leaves out when it streams a workbook."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from zipfile import ZipFile

from lxml.etree import _Element as Element

from loomtui.ingest.office import attribute, xml_part


class Comment(NamedTuple):
    cell: str
    author: str
    written: str  # its time
    text: str


def comments(archive: ZipFile, sheet: str) -> Iterator[Comment]:
    """`sheet` is the name of its part."""
    threaded = set()
    for part in _related(archive, sheet, "threadedComment"):
        people = (person for listed in _related(archive, "xl/workbook.xml", "person") for person in listed)
        names = {attribute(person, "id"): attribute(person, "displayName") for person in people}
        for one in part.iterfind("{*}threadedComment"):
            threaded.add(cell := attribute(one, "ref"))
            time = attribute(one, "dT")
            author = names.get(attribute(one, "personId"), "")
            yield Comment(cell, author, time and time.removesuffix("Z") + "Z", one.findtext("{*}text") or "")
    for part in _related(archive, sheet, "comments"):
        authors = {str(at): author.text or "" for at, author in enumerate(part.iterfind(".//{*}author"))}
        for one in part.iterfind(".//{*}comment"):
            if (cell := attribute(one, "ref")) not in threaded:  # Excel repeats a thread as a note for old versions.
                text = "".join(run.text or "" for run in one.iterfind(".//{*}t"))
                yield Comment(cell, authors.get(attribute(one, "authorId"), ""), "", text)


def _related(archive: ZipFile, part: str, kind: str) -> Iterator[Element]:
    folder, name = posixpath.split(part)
    for link in xml_part(archive, f"{folder}/_rels/{name}.rels"):
        if attribute(link, "Type").endswith(f"/{kind}"):
            yield xml_part(archive, posixpath.normpath(posixpath.join("/", folder, attribute(link, "Target")))[1:])
