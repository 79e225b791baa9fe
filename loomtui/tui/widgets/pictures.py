"""Small pictures made of text. Each reads without colour too."""

from collections.abc import Sequence

from textual.content import Content

_HEIGHTS = "▁▂▃▄▅▆▇█"


def bar(share: float, width: int, style: str = "$primary") -> Content:
    filled = round(min(1.0, max(0.0, share)) * width)
    return Content.assemble(("█" * filled, style), ("░" * (width - filled), "dim"))


def sparkline(values: Sequence[float], style: str = "$primary") -> Content:
    top = max(values, default=0)
    return Content.styled("".join(_HEIGHTS[round(7 * value / top)] if value else "·" for value in values), style)


def balance(supports: int, weakens: int, width: int = 0) -> Content:
    """`+2 −3`, with `width` also as two bars that meet."""
    left = round(width * supports / (supports + weakens)) if supports + weakens else 0
    bars = [("█" * left, "$success"), ("▒" * (width - left) + " ", "$error")] if width else []
    return Content.assemble((f"+{supports} ", "$success"), *bars, (f"−{weakens}", "$error"))
