"""Small fictional files, and ways to read them."""

import io
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

from loomtui.domain.records import Entry
from loomtui.ingest.problems import Skipped
from loomtui.ingest.read import read, read_bytes

ZONE = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 2, 10, tzinfo=ZONE)


def parted(found):
    """The entries, and the reasons of the problems."""
    found = list(found)
    problems = [one.reason for one in found if not isinstance(one, Entry | Skipped)]
    return [one for one in found if isinstance(one, Entry)], problems


def skipped(name, content):
    found = read_bytes(name, content.encode() if isinstance(content, str) else content, ZONE, NOW)
    return [(one.path, one.reason) for one in found if isinstance(one, Skipped)]


def outcome(name, content):
    return parted(read_bytes(name, content.encode() if isinstance(content, str) else content, ZONE, NOW))


def entries(name, content):
    found, problems = outcome(name, content)
    assert problems == []
    return found


def on_disk(path):
    return parted(read(path, ZONE, NOW))


def mail(body="Can you send the contract?", id="m1", **headers):
    fields = {
        "From": "Ann Lee <ann@example.com>",
        "To": "sam@example.com",
        "Subject": "Contract",
        "Date": "Mon, 02 Mar 2026 08:00:00 +0100",
        "Message-ID": f"<{id}@example.com>",
    } | {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    return f"{head}\n{body}\n".encode()


def mbox(*mails):
    return b"".join(b"From ann@example.com Mon Mar  2 08:00:00 2026\n" + one + b"\n" for one in mails)


def event(*lines, uid="e1"):
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20260201T000000Z", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//sample//EN", *parts, "END:VCALENDAR", ""])


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def docx(body, **parts):
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:compatibility"'
    parts["document"] = f"<w:body>{body}</w:body>"
    return zipped({f"word/{name}.xml": f"<w:{name} {spaces}>{xml}</w:{name}>" for name, xml in parts.items()})


def pdf(*pages, password=None):
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def table(**items):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in items.items()})

    writer, buffer = PdfWriter(), io.BytesIO()
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), ContentStream(None, None)
        font = table(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = table(Font=table(F=font))
        stream.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(buffer)
    return buffer.getvalue()
