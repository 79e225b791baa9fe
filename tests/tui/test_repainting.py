import random

import pyte
import pytest
from rich.color import ColorSystem
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from loomtui.tui.repainting import Repainter

WIDTH = 30
STYLES = [
    None,
    Style(color="red"),
    Style(bold=True),
    Style(reverse=True, bgcolor="blue"),
    Style(bgcolor="#102030"),
    Style(bold=True, underline=True, color="#aabbcc"),
]


def terminal():
    screen = pyte.Screen(WIDTH + 1, 3)
    return screen, pyte.Stream(screen)


def cells(screen):
    return [[screen.buffer[y][x] for x in range(WIDTH)] for y in range(3)]


@pytest.mark.parametrize("seed", range(5))
def test_the_terminal_ends_up_as_if_every_strip_had_been_written_whole(seed):
    chance, console = random.Random(seed), Console(color_system="truecolor")
    repainter = Repainter(ColorSystem.TRUECOLOR)
    (ours, to_ours), (theirs, to_theirs) = terminal(), terminal()
    words = ["plan ", "plan ", "   ", "│", "预算", "é", "a"]
    for _ in range(200):
        x, y = chance.choice((0, 15)), chance.randrange(3)
        strip = Strip([Segment(chance.choice(words), chance.choice(STYLES)) for _ in range(chance.randrange(9))])
        strip = strip.adjust_cell_length(15)
        to_ours.feed(repainter.paint([(x, y, strip)]))
        to_theirs.feed(f"\x1b[{y + 1};{x + 1}H{strip.render(console)}")
        assert cells(ours) == cells(theirs)


def test_only_what_changed_is_written_until_the_terminal_is_forgotten():
    repainter = Repainter(ColorSystem.TRUECOLOR)
    before, after = Strip([Segment("The launch      ")]), Strip([Segment("The launch stays")])
    repainter.paint([(2, 0, before)])
    assert repainter.paint([(2, 0, before)]) == ""
    assert repainter.paint([(2, 0, after)]) == "\x1b[1;14Hstays"
    repainter.forget()
    assert "The launch stays" in repainter.paint([(2, 0, after)])
