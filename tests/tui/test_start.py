import asyncio

from textual.events import Key

from loomtui.tui.app import LoomApp
from loomtui.tui.internals import SparingCompositor
from tests.support.loop import say
from tests.support.pilot import WIDE, running


async def test_the_app_can_end_before_its_first_paint(loom):
    class Hasty(LoomApp):
        def on_mount(self):
            self.exit()

    app = Hasty(loom, run_loop=False)
    await asyncio.wait_for(app.run_async(headless=True, size=WIDE), 20)
    assert app.return_code == 0


async def test_keys_typed_before_the_first_paint_reach_the_real_panes(loom):
    await say(loom, "Launch on 9 April")

    class TypedAhead(LoomApp):
        def on_mount(self):
            for key in ("tab", "tab", "slash", "l"):
                self.post_message(Key(key, {"slash": "/", "l": "l"}.get(key)))

    async with TypedAhead(loom, run_loop=False).run_test(size=WIDE) as pilot:
        await pilot.pause()
        await pilot.app.key_queue.drained()
        assert pilot.app.main.active.id == "memory" and pilot.app.focused.value == "l"


async def test_repainting_a_part_gives_what_the_whole_screen_has_there(loom):
    await say(loom, "Launch on 9 April")
    async with running(loom) as app:
        await app.sees("Launch on 9 April")
        compositor, whole = app.app.main._compositor, app.app.main._compositor.render_strips()
        assert isinstance(compositor, SparingCompositor)
        for widget, (region, clip) in compositor.visible_widgets.items():
            part = region.intersection(clip)
            chops = compositor._render_chops(part, lambda _: True)
            for y in part.line_range:
                drawn = "".join(strip.text for x, strip in chops[y].items() if part.x <= x < part.right)
                assert drawn == whole[y].crop(part.x, part.right).text, widget
