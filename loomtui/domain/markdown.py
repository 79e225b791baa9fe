"""Outside text inside Markdown that loomtui writes."""

import re

from loomtui.domain.text import one_line

# A bracket that opens an id such as [c41] stays, so that the citation can be followed.
_MARKUP = re.compile(r"([\\`*_<>~&]|\[(?![a-z]\d+\])|(?<=\])\(|^[#+-])")


def literal(text: str, width: int = 10_000) -> str:
    """On one line, and unable to become a link, an image or HTML."""
    return _MARKUP.sub(r"\\\1", one_line(text, width))
