"""Views of the demo, reached by pressing keys. They are both the screenshots and the snapshot tests."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from tests.support.pilot import NARROW, WIDE, running

TODAY = "2026-03-02T10:00:00+01:00"


@dataclass(frozen=True)
class Scene:
    size: tuple[int, int]
    steps: tuple[tuple[str, str], ...]  # keys to press, and what then appears


SCENES = {
    "today": Scene((108, 31), ()),
    "main": Scene(WIDE, (("tab", "Go ahead with the start date"),)),
    "narrow": Scene(NARROW, ()),
    "triage": Scene((120, 30), (("tab z", "Our lawyer is happy"),)),
    "history": Scene(NARROW, (("shift+tab j j enter", "may have changed"),)),
    "hypothesis": Scene(NARROW, (("shift+tab G", "Small clinics will"), ("enter", "Evidence"))),
    "goals": Scene((110, 28), (("tab T", "Book the launch"),)),
    "inspector": Scene(NARROW, (("ctrl+t", "tokens"),)),
    "strategy-editor": Scene((130, 32), (("tab S", "window"), ("enter", "class Recall"))),
}


@asynccontextmanager
async def staged(home, scene):
    """`home` holds a newly built demo."""
    settings = Settings(Paths.under(home))
    async with Loom.open(settings) as loom, running(loom, scene.size, badge="fictional demo") as app:
        await app.sees("Goal:", "I owe", "checked", "no model · When")
        for keys, text in scene.steps:
            await app.press(*keys.split())
            await app.sees(text)
        await app.settled()
        yield app
