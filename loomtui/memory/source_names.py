"""The name under which a file is a source, and the way back from that name to the file."""

import os
import re
from pathlib import Path

from loomtui.domain.text import storable

_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


def source_name(path: Path) -> str:
    """One name for a file, however it was reached."""
    return escaped(os.path.realpath(path))


def escaped(path: str) -> str:
    """Bytes that are not UTF-8 stay distinct as escapes."""
    return storable(path.encode(errors="backslashreplace").decode())


def is_gone(name: str) -> bool:
    """Whether a source is a file that no longer exists."""
    unescaped = _ESCAPED_BYTE.sub(lambda escape: chr(int(escape[1], 16)), name)
    return Path(name).is_absolute() and not any(Path(spelling).exists() for spelling in (name, unescaped))
