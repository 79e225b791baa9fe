"""The app sends only what it takes to be new, so a terminal must end up with what a full repaint would show."""

import random

import pyte
import pytest

from loomtui.tui.app import LoomApp
from tests.support.loop import reply_card, say
from tests.support.pilot import NARROW, WIDE, Driver

MOVES = (["j"], ["j"], ["k"], ["tab"], ["z"], ["enter"], ["escape"], ["]"], ["f1", "escape"], ["ctrl+p", "escape"])


class Drawn(LoomApp):
    is_headless = property(lambda self: self.terminal is None)
    terminal = None

    def draw_on(self, screen):
        self._driver.write = pyte.Stream(screen).feed
        self.terminal = screen
        self.screen.refresh(layout=True)


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_the_terminal_keeps_up_with_the_screen(loom, size):
    for number in range(30):
        await say(loom, f"Launch step {number} " + "with words " * (number % 7))
    await reply_card(loom)
    chance = random.Random(0)
    async with Drawn(loom, run_loop=False).run_test(size=size) as pilot:
        app = Driver(pilot)
        await app.settled()
        pilot.app.draw_on(terminal := pyte.Screen(*size))
        for keys in [["tab"], *chance.sample(MOVES * 2, 2 * len(MOVES))]:
            await app.press(*keys)
            await app.until(lambda: "\n".join(map(str.rstrip, terminal.display)) == app.text, f"the paint of {keys}")
        pilot.app.terminal = None
