"""What Office and OpenDocument files share: each is a zip archive of XML parts."""

from io import BytesIO
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from loomtui.ingest import limits
from loomtui.ingest.document import Document
from loomtui.ingest.problems import Unreadable

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def checked(document: Document, program: str) -> BytesIO:
    """The file, once it is known to be an archive that a library can safely be given."""
    data = document.content(limits.BINARY)
    if data.startswith(_OLD_CONTAINER):
        if "EncryptionInfo".encode("utf-16-le") in data:
            raise Unreadable("needs a password; save a copy without one")
        raise Unreadable(f"is in {program}'s old format; save it as {document.path.suffix.lower()}")
    members = ZipFile(BytesIO(data)).infolist()
    document.allowance.spend(sum(member.file_size for member in members))
    for member in members:
        # The sheets of a workbook are streamed, and all other XML is held whole.
        if member.file_size > limits.TEXT and member.filename.endswith(".xml") and "worksheets/" not in member.filename:
            raise Unreadable(f"holds more than the limit of {limits.TEXT // limits.MB} MB of text and formatting")
    return BytesIO(data)


def xml_part(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return etree.Element("absent")
    return parse_xml(archive.read(name))


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """Names are matched without their namespace, which differs between versions of a format."""
    items = () if element is None else element.items()
    return next((str(value) for key, value in items if str(key).rpartition("}")[2] == name), "")
