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
    "main": Scene(WIDE, (("tab j j", "Give it up"),)),
    "narrow": Scene(NARROW, ()),
    "triage": Scene(NARROW, (("tab j", "These cannot both hold"),)),
    "history": Scene(NARROW, (("shift+tab j j j enter", "History"),)),
    "hypothesis": Scene(NARROW, (("shift+tab G", "Small clinics will"), ("enter", "Evidence"))),
    "goals": Scene((110, 28), (("tab T", "Interview three"),)),
    "inspector": Scene(NARROW, (("ctrl+t", "tokens"),)),
    "strategy-editor": Scene((130, 32), (("tab S", "window"), ("enter", "class Recall"))),
}


@asynccontextmanager
async def staged(home, scene):
    """`home` holds a newly built demo."""
    settings = Settings(Paths.under(home))
    async with Loom.open(settings) as loom:
        await loom.resume.greeting()  # so that the conversation is in view, and not the greeting
        async with running(loom, scene.size, badge="fictional demo") as app:
            await app.sees("Goal:", "Cards 6", "When do we launch?", "ticked")
            for keys, text in scene.steps:
                await app.press(*keys.split())
                await app.sees(text)
            await app.settled()
            yield app
