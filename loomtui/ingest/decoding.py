"""Bytes to text, whatever program saved them. Line ends come out as line feeds."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from loomtui.ingest import limits
from loomtui.ingest.document import Document
from loomtui.ingest.problems import Unreadable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LEGACY = "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp874 koi8_r cp932 euc_jp gb18030 big5 cp949 mac_roman"
# Programs write these labels for the larger character sets that grew out of them.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
_NOT_CHARSETS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
# In Western text, accents stand alone or in pairs, and no symbol sits inside a word.
_NOT_WESTERN = re.compile(
    rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]|[a-z][\x80\x86-\x8b\x8e\x9f\xa2-\xac\xaf-\xb3\xb9][a-z]"
)
_SAMPLE = 64 * 1024
_STRAY = "loomtui-stray-bytes"


def _stray_bytes(error: UnicodeError) -> tuple[str, int]:
    """A byte that does not fit was most often pasted in from Windows."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd", error.end


codecs.register_error(_STRAY, _stray_bytes)


def wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark or by the zero in every other byte."""
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    head = head[:2048]
    even, odd, pairs = head[0::2].count(0), head[1::2].count(0), len(head) // 2
    if max(even, odd) > pairs / 2 and min(even, odd) <= pairs / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def is_binary(head: bytes) -> bool:
    if wide_encoding(head):
        return False
    head = head.rstrip(b"\0")
    return len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", head)) > max(2, len(head) // 100)


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is believed only if the bytes bear it out."""
    text = None
    encoding = wide_encoding(data)
    if not encoding and (label := _codec(declared)):
        # Text that is valid UTF-8 beyond ASCII is UTF-8, whatever the label says.
        for candidate in (label,) if data.isascii() else ("utf-8", label):
            with suppress(UnicodeError, LookupError):
                text = data.decode(candidate)
                break
    if text is None:
        text = data.decode(encoding or _narrow_encoding(io.BytesIO(data)), _STRAY)
    return text.lstrip("\ufeff").rstrip("\x1a\0").replace("\r\n", "\n").replace("\r", "\n")


def whole_text(document: Document) -> str:
    data = document.content(limits.TEXT)
    require_text(data[:8192])
    return decode(data)


@contextmanager
def open_text(document: Document) -> Iterator[IO[str]]:
    head = document.head()
    require_text(head)
    if not (encoding := wide_encoding(head)):
        with document.open() as file:
            encoding = _narrow_encoding(file)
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


def _narrow_encoding(file: IO[bytes]) -> str:
    """UTF-8, unless the text around the first byte that is not UTF-8 shows an older character set."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    while chunk := file.read(_SAMPLE):
        try:
            decoder.decode(chunk, final=len(chunk) < _SAMPLE)
        except UnicodeDecodeError:
            sample = chunk + file.read(_SAMPLE)
            return _guess(b"\n".join(line for line in sample.splitlines() if not line.isascii()))
    return "utf-8"


def _guess(sample: bytes) -> str:
    as_utf8 = sample.decode("utf-8", "replace")
    faults = as_utf8.count("\ufffd")
    if len(re.findall(r"[^\0-\x7f]", as_utf8)) >= 2 * faults:
        return "utf-8"
    # The detector is often wrong about text that is mostly ASCII, so plain Western text is not left to it.
    letters = set(sample.decode("cp1252", "replace")) - set(map(chr, range(128)))
    if letters & set("ýðþÝÞ") and letters <= set("ýðþÝÐÞçöüÇÖÜâî’“”"):
        return "cp1254"
    if letters <= set("äöüßÄÖÜ") or not _NOT_WESTERN.search(sample):
        return "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(sample, cp_isolation=_LEGACY.split()).best()
    return best.encoding if best else "cp1252"
