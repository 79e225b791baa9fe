"""Bytes to text, whatever program saved them. Line ends come out as line feeds."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import IO

from loomtui.ingest import limits
from loomtui.ingest.document import Document
from loomtui.ingest.problems import Unreadable

# Programs write these labels for the larger character sets that grew out of them.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_NOT_CHARSETS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_SURE = 0.15  # A few accents say little. Below this confidence the text is taken to be Western.
_SAMPLE = 16_384  # bytes of a line at a time
_STRAY = "loomtui-stray-bytes"


def _stray_bytes(error: UnicodeError) -> tuple[str, int]:
    """A byte that does not fit was most often pasted in from Windows."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd", error.end


codecs.register_error(_STRAY, _stray_bytes)


def _detected(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return codecs.lookup(found["encoding"]).name if found["encoding"] and found["confidence"] >= _SURE else "cp1252"


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, for the readers that would otherwise work on the bytes."""
    head = head[:2048]
    # The library takes the start of many a binary file for UTF-16, so it is asked only with a mark or many zeros.
    marked = head.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE))
    encoding = _detected(head) if marked or head.count(0) > len(head) / 3 else ""
    return encoding if encoding.startswith(("utf-16", "utf-32")) else None


def is_binary(head: bytes) -> bool:
    if wide_encoding(head):
        return False
    head = head.rstrip(b"\0")
    return len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", head)) > max(2, len(head) // 100)


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is believed only if the bytes bear it out."""
    text = data.decode(_encoding(data, declared), _STRAY)
    return text.lstrip("\ufeff").rstrip("\x1a\0").replace("\r\n", "\n").replace("\r", "\n")


def whole_text(document: Document) -> str:
    data = document.content(limits.TEXT)
    require_text(data[:8192])
    return decode(data)


@contextmanager
def open_text(document: Document) -> Iterator[IO[str]]:
    head = document.head()
    require_text(head)
    with document.open() as file:
        # What is all ASCII says nothing of the encoding, and the first accent may come late.
        telling = (line for line in iter(partial(file.readline, _SAMPLE), b"") if not line.isascii())
        encoding = wide_encoding(head) or _encoding(b"".join(islice(telling, 100)))
    with document.open() as file:
        yield io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding, _STRAY)


def lines(file: IO[str]) -> Iterator[str | None]:
    """Each line, or `None` in place of one past the limit, which is never held whole."""
    while line := file.readline(limits.LINE + 1):
        if len(line) <= limits.LINE:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = file.readline(limits.MB)
        yield None


def require_text(head: bytes) -> None:
    if is_binary(head):
        raise Unreadable("holds binary data, not text")


def _codec(label: str | None) -> str | None:
    try:
        name = codecs.lookup(label or "").name
    except (LookupError, ValueError):
        return None
    return None if name in _NOT_CHARSETS or name.startswith(("utf-16", "utf-32")) else _SUPERSETS.get(name, name)


def _encoding(data: bytes, declared: str | None = None) -> str:
    """Text that is valid UTF-8 beyond ASCII is UTF-8, whatever its label says."""
    if wide := wide_encoding(data):
        return wide
    label = _codec(declared) or "utf-8"
    for encoding in (label,) if data.isascii() else ("utf-8", label):
        with suppress(UnicodeError, LookupError):
            data.decode(encoding)
            return encoding
    valid = data.decode(errors="ignore")
    if len(valid) - len(valid.encode("ascii", "ignore")) >= 2 * (len(data) - len(valid.encode())):
        return "utf-8"  # with a few stray bytes, for which the library would spoil every other accent
    return _detected(b"\n".join(line for line in data.splitlines() if not line.isascii()))
