"""Files as text or images for a model."""

import base64
from datetime import datetime
from pathlib import Path

from loomtui.domain.conversations import Attachment
from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line, storable
from loomtui.ingest.problems import Problem

MAX_FILE = 20_000_000
MAX_IMAGE = 5_000_000
MAX_TEXT = 500_000

_IMAGES = {b"\x89PNG\r\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}
_PARSED = {".pdf", ".docx", ".html", ".htm", ".eml"}  # Any other text is more use as it stands.


def read_attachment(path: Path, now: datetime) -> Attachment:
    """Blocks."""
    name = one_line(path.name, 100)
    try:
        if not path.is_file():
            raise BadInput(f"{one_line(str(path))} is not a file.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None
    if len(data) > MAX_FILE:
        raise BadInput(f"{name} is over {MAX_FILE // 10**6} MB. Add it to memory instead, and ask about it.")
    if image := _image_type(data):
        if len(data) > MAX_IMAGE:
            raise BadInput(f"{name} is over {MAX_IMAGE // 10**6} MB, which is more than models take.")
        return Attachment(name, f"image/{image}", data=base64.b64encode(data).decode())
    return Attachment(name, "text/plain", text_in(name, data, now))


def text_in(name: str, data: bytes, now: datetime) -> str:
    """Blocks."""
    if Path(name).suffix.lower() not in _PARSED and b"\0" not in data:
        try:
            return _limited(data.decode("utf-8-sig"))
        except UnicodeDecodeError:
            pass  # The readers know other encodings.
    from loomtui.ingest.read import read_bytes

    assert now.tzinfo is not None
    found = list(read_bytes(name, data, now.tzinfo, now))
    texts = [entry.text for entry in found if not isinstance(entry, Problem)]
    if not texts:
        reason = next((entry.reason for entry in found if isinstance(entry, Problem)), "it holds no text")
        raise BadInput(f"Cannot read {name}: {reason.rstrip('.')}.")
    return _limited("\n\n".join(texts))


def _limited(text: str) -> str:
    rest = f"\n[{len(text) - MAX_TEXT:,} more characters were left out]" if len(text) > MAX_TEXT else ""
    return storable(text[:MAX_TEXT]) + rest


def _image_type(data: bytes) -> str | None:
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "webp"
    return next((kind for opening, kind in _IMAGES.items() if data.startswith(opening)), None)
