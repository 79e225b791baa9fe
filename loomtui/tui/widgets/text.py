"""Outside text reaches the screen only through here. A plain `str` given to a widget is read as markup."""

from textual.content import Content

from loomtui.domain.text import inert, one_line

# More than a person reads in one place, and little enough to lay out at once.
_LIMIT = 20_000


def shown(text: str, style: str = "", limit: int = _LIMIT) -> Content:
    return Content.styled(inert(text, limit).expandtabs(4), style)


def line(text: str, style: str = "", width: int | None = None) -> Content:
    """On one line. With `width`, cut or padded to exactly that many cells."""
    content = Content.styled(one_line(text, width or 300), style)
    return content if width is None else content.truncate(max(width, 1), ellipsis=True, pad=True)
