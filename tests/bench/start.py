"""How long the app takes to appear and its short commands take to finish, each in turns with a bare Textual app."""

import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.bench import corpus
from tests.bench.figures import show_ratio
from tests.bench.terminal import BARE_APP, FILLED, LOOMTUI, Terminal, environment

ROUNDS = 9
FRAME = ("Chat", "Cards", "Memory", "send")
_FLOOR = "importing a command's libraries"
_LIBRARIES = "import asyncio, aiosqlite, click, hashlib, json, msgspec, pathlib, sqlcipher3, tomllib, zoneinfo"
COMMANDS = ("cards list", "today", "state", "state --json", _FLOOR)
_BARE = "a bare Textual app"


def bare_app(home: Path) -> float:
    with Terminal(BARE_APP, home) as terminal:
        return terminal.wait_for("A bare app") - terminal.started


def app(home: Path, size: int) -> dict[str, float]:
    """A key is typed the moment that the three panes are drawn."""
    rows = FILLED if size else ("Your day will be here", "Nothing waits for you", "Nothing is held yet")
    with Terminal(LOOMTUI, home) as terminal:
        times = {"first paint": terminal.wait_for(*FRAME)}
        terminal.send("§")
        waiting = {
            "first key shown": lambda: terminal.shows("§"),
            "one pane filled": lambda: any(map(terminal.shows, rows)),
            "all panes filled": lambda: terminal.shows(*rows),
        }
        while waiting:
            arrived = terminal.wait(lambda: any(reached() for reached in waiting.values()))
            for name in [name for name, reached in waiting.items() if reached()]:
                times[name] = arrived
                del waiting[name]
        terminal.send("\x7f")  # or it would come back as a draft
        terminal.wait(lambda: not terminal.shows("§"))
        return {name: arrived - terminal.started for name, arrived in times.items()}


def command(home: Path, words: str) -> float:
    started = time.perf_counter()
    line = [sys.executable, "-c", _LIBRARIES] if words == _FLOOR else [*LOOMTUI, *words.split()]
    subprocess.run(line, env=environment(home), capture_output=True, check=True)
    return time.perf_counter() - started


def measure(sizes: tuple[int, ...], rounds: int) -> None:
    seconds = defaultdict(list)
    with ExitStack() as stack:
        homes = {size: stack.enter_context(corpus.home(size)) for size in sizes}
        for _ in range(1 + rounds):
            for size, home in homes.items():
                found = {
                    _BARE: bare_app(home),
                    **app(home, size),
                    **{words: command(home, words) for words in COMMANDS},
                }
                for name, value in found.items():
                    seconds[name, size].append(value)
    # The first round writes bytecode and fills the system's file cache.
    typical = {key: median(values[1:]) for key, values in seconds.items()}
    targets = {"first paint": None, "first key shown": None, "one pane filled": 1.5, "all panes filled": 2}
    targets |= dict.fromkeys(COMMANDS, 1) | {_FLOOR: None}
    for name, most in targets.items():
        for size in homes:
            show_ratio(f"{name}, {size:,} records", typical[name, size], typical[_BARE, size], _BARE, most)


def main() -> None:
    measure((0, corpus.TENTH, corpus.FULL), ROUNDS)
