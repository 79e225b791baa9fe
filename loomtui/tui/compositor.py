"""Renders only what a change touches, and sends only what the terminal does not show already."""

from collections import defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.control import Control
from textual._compositor import ChopsUpdate, Compositor, CompositorUpdate
from textual.geometry import Region
from textual.strip import Strip


class SparingCompositor(Compositor):
    """For one changed row, Textual renders every line of every widget that holds the row, hidden or not."""

    _changed: Iterable[Region] = ()

    def render_partial_update(self) -> ChopsUpdate | None:
        self._changed = set(self._dirty_regions)
        try:
            return super().render_partial_update()
        finally:
            self._changed = ()

    def _get_renders(self, crop: Region | None = None) -> Iterable[tuple[Region, Region, list[Strip]]]:
        """From front to back. Each row's cells that still want painting are the bits of a number."""
        wanted: dict[int, int] = defaultdict(int)
        for region in self._changed or [crop or self.size.region]:
            region = region.intersection(self.size.region)
            for y in region.line_range:
                wanted[y] |= _cells(region)
        for widget, (region, clip) in list(self.visible_widgets.items()):
            visible = region.intersection(clip)
            cells = _cells(visible)
            if touched := [y for y in visible.line_range if wanted[y] & cells]:
                for y in touched:
                    wanted[y] &= ~cells
                # Whole rows, which is how they are cut up later.
                rows = Region(visible.x, touched[0], visible.width, touched[-1] - touched[0] + 1)
                yield region, rows, widget.render_lines(rows.translate(-region.offset))


def _cells(region: Region) -> int:
    return ((1 << region.width) - 1) << max(region.x, 0)


class Shown:
    """What partial updates have put on the terminal: for each row, its pieces by their first and last column."""

    def __init__(self) -> None:
        self._rows: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)

    def forget(self) -> None:
        self._rows.clear()

    def news(self, update: ChopsUpdate, console: Console) -> CompositorUpdate:
        pieces = []
        for y, first, last in update.spans:
            row = self._rows[y]
            for (start, strip), end in zip(update.chops[y].items(), update.chop_ends[y], strict=False):
                if strip is None or start >= last or end <= first:
                    continue
                if row.get((start, end)) != (text := strip.render(console)):
                    for covered in [other for other in row if other[0] < end and other[1] > start]:
                        del row[covered]
                    row[start, end] = text
                    pieces.append(Control.move_to(start, y).segment.text + text)
        return _Written("".join(pieces))  # Even with none, the cursor may have moved.


class _Written(CompositorUpdate):
    def __init__(self, text: str) -> None:
        self._text = text

    def render_segments(self, console: Console) -> str:
        return self._text
