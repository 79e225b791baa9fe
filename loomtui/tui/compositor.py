"""Repaints only what a change touches."""

from collections.abc import Iterable

from textual._compositor import Compositor
from textual.geometry import Region
from textual.strip import Strip


class SparingCompositor(Compositor):
    """For one changed row, Textual renders every line of every widget whose container holds that row."""

    def _get_renders(self, crop: Region | None = None) -> Iterable[tuple[Region, Region, list[Strip]]]:
        crop = crop or self.size.region
        for widget, (region, clip) in list(self.visible_widgets.items()):
            x, _, width, _ = visible = region.intersection(clip)
            if touched := visible.intersection(crop):
                rows = Region(x, touched.y, width, touched.height)  # whole rows, which is how they are cut up later
                yield region, rows, widget.render_lines(rows.translate(-region.offset))
