"""`make screenshots`: pictures of the real app on the demo. Needs `rsvg-convert` and the font DejaVu Sans Mono."""

import asyncio
import io
import os
import subprocess
import tempfile
from pathlib import Path

from rich.console import Console

from loomtui.demo.story import build
from tests.support.programs import ROOT
from tests.support.scenes import SCENES, TODAY, staged

_ADVANCE = 0.602  # the width of this font's characters, in em


def picture(app, path):
    width, height = app.size
    console = Console(width=width, height=height, file=io.StringIO(), record=True, color_system="truecolor")
    console.print(app.screen._compositor.render_update(full=True))
    svg = console.export_svg(title="loomtui", font_aspect_ratio=_ADVANCE).replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("<text ", '<text xml:space="preserve" ')
    subprocess.run(["rsvg-convert", "--output", path], input=svg.encode(), check=True)


async def main():
    os.environ.update(LOOMTUI_NOW=TODAY, TZ="Europe/Berlin", COLORTERM="truecolor", TERM="xterm-256color")
    with tempfile.TemporaryDirectory(prefix="demo-") as folder:
        await build(Path(folder))
        for name, scene in SCENES.items():
            async with staged(Path(folder), scene) as driver:
                picture(driver.app, path := ROOT / "screenshots" / f"{name}.png")
            print(path.relative_to(ROOT))


if __name__ == "__main__":
    asyncio.run(main())
