"""From a key going into the terminal to its effect coming out, at rest and while the app is busy; and the bytes."""

import random
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median

from tests.bench import corpus
from tests.bench.figures import ms, p95, show
from tests.bench.ingest import write_mailbox
from tests.bench.streaming import REPLY, REPLY_END, StreamingModel
from tests.bench.terminal import BARE_APP, COLUMNS, FILLED, LOOMTUI, ROWS, Terminal, environment

KEYS = 60
TAB, ESCAPE, BACKSPACE = "\t", "\x1b", "\x7f"
_LETTERS = "αβγδεζηθικ"  # which nothing else on the screen has
_TARGET = 0.05
_chance = random.Random(0)


class Hands:
    """Presses keys about ten times a second, each once the one before has shown."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.seconds: list[float] = []
        self.bytes: list[int] = []

    def press(self, key: str, *views: Callable[[], object]) -> None:
        """The time is until every one of `views` has changed."""
        before, received = {view: view() for view in views}, self.terminal.received
        sent = self.terminal.send(key)
        shown = self.terminal.wait(lambda: all(view() not in (was, None) for view, was in before.items()))
        self.seconds.append(shown - sent)
        self.terminal.watch(_chance.uniform(0.05, 0.12))
        self.bytes.append(self.terminal.received - received)

    def type(self, keys: int) -> None:
        """Letters, and as many backspaces."""

        def typed() -> int:
            return sum(map("".join(self.terminal.lines).count, _LETTERS))

        for _ in range(keys // 20):
            for key in (*_LETTERS, *BACKSPACE * len(_LETTERS)):
                self.press(key, typed)

    def switch(self) -> None:
        self.press(TAB, lambda: self.terminal.lines[-1])

    def walk(self, pane: str, keys: str) -> None:
        def under_cursor() -> str | None:
            half = self.terminal.lines[: ROWS // 2] if pane == "Cards" else self.terminal.lines[ROWS // 2 :]
            rows = (line[COLUMNS // 2 :] for line in half)
            return next((row[:-3] for row in rows if row.startswith("│ ▸") and row.endswith("│")), None)

        def open_card() -> list[str]:
            return [line[COLUMNS // 2 : -3] for line in self.terminal.lines[8 : ROWS // 2 - 3]]

        for key in keys:
            self.press(key, under_cursor, *([open_card] if pane == "Cards" else []))


def report(name: str, hands: Hands, baseline: float) -> None:
    slow = p95(hands.seconds)
    comparison = f"median {ms(median(hands.seconds))}, worst {ms(max(hands.seconds))}; bare p95 {ms(baseline)}"
    show(name, f"p95 {ms(slow)}", comparison, "under 50 ms", slow < _TARGET)


def each_activity(terminal: Terminal, keys: int) -> Iterator[tuple[str, Hands]]:
    """Starts and ends in the composer."""
    typing, triage, browsing = Hands(terminal), Hands(terminal), Hands(terminal)
    typing.type(keys)
    yield "typing", typing
    _next_pane(terminal, "skip")
    triage.walk("Cards", "".join(key for key, _ in zip(cycle("jjjjskkkkj"), range(keys))))
    yield "triage", triage
    _next_pane(terminal, "search")
    browsing.walk("Memory", "j" * keys)
    yield "browsing", browsing
    _next_pane(terminal, "send")


def _next_pane(terminal: Terminal, hint: str) -> None:
    terminal.send(TAB)
    terminal.wait(lambda: hint in terminal.lines[-1])


@contextmanager
def app(size: int, config: str = "") -> Iterator[tuple[Terminal, Path]]:
    with corpus.home(size) as home:
        (home / "config.toml").write_text(corpus.CONFIG + config)
        with Terminal(LOOMTUI, home) as terminal:
            terminal.wait_for(*FILLED)
            yield terminal, home


def bare() -> float:
    with Terminal((*BARE_APP, "--input"), corpus.CACHE) as terminal:
        terminal.wait_for("A bare app")
        terminal.watch(0.5)
        (hands := Hands(terminal)).type(KEYS)
    show("typing, in a bare Textual app", f"p95 {ms(p95(hands.seconds))}", f"{median(hands.bytes):,.0f} bytes a key")
    return p95(hands.seconds)


def at_rest(size: int, baseline: float) -> None:
    with app(size) as (terminal, _):
        terminal.settle()
        for name, hands in each_activity(terminal, KEYS):
            report(f"{name}, {size:,} records", hands, baseline)
            show("", f"{median(hands.bytes):,.0f} bytes", "a key, at the median")
        hands = Hands(terminal)
        for _ in range(KEYS // 2):
            hands.switch()
        report(f"next pane, {size:,} records", hands, baseline)


def during_import(model: StreamingModel, baseline: float) -> None:
    """litellm starts to load with the app, and takes a few seconds. So does the rest of the app's own start."""
    pooled: dict[str, Hands] = {}
    for _ in range(3):
        with app(corpus.FULL, model.config) as (terminal, _):
            for name, hands in each_activity(terminal, 20):
                if pooled.setdefault(name, hands) is not hands:
                    pooled[name].seconds += hands.seconds
    for name, hands in pooled.items():
        report(f"{name}, just after launch", hands, baseline)


def during_streaming(model: StreamingModel, baseline: float) -> None:
    with app(corpus.FULL, model.config) as (terminal, _):
        terminal.settle()
        received = terminal.received
        terminal.send("What is the plan?\r")
        terminal.wait_for(REPLY_END)
        terminal.settle()
        sent = terminal.received - received
        each = f"for {len(REPLY):,} characters, {sent / len(REPLY):.0f} each"
        show("one streamed reply", f"{sent:,} bytes", each, "at most 40 kB", sent <= 40_000)
        with model.endless():
            terminal.send("And after that?\r")
            terminal.wait(model.streaming.is_set)
            for name, hands in each_activity(terminal, KEYS):
                report(f"{name}, during streaming", hands, baseline)


def during_ingest(baseline: float) -> None:
    with app(corpus.FULL) as (terminal, home):
        mailbox = write_mailbox(home / "new.mbox", seed=5, size=60_000)
        terminal.settle()
        _next_pane(terminal, "skip")
        terminal.send("+")
        terminal.wait_for("Add files")
        terminal.send(str(mailbox))
        terminal.wait_for("new.mbox")
        terminal.send("\r")
        terminal.wait_for("Reading new.mbox")
        terminal.send("1")
        terminal.wait(lambda: "send" in terminal.lines[-1])
        for name, hands in each_activity(terminal, KEYS):
            assert terminal.shows("Reading new.mbox"), "The ingest ended too soon."
            report(f"{name}, during an ingest", hands, baseline)


def during_reading(baseline: float) -> None:
    """What follows an ingest: the built-in reader goes through the new mail, and cards arrive."""
    with corpus.home(corpus.FULL) as home:
        mailbox = write_mailbox(home / "new.mbox", seed=5, size=5000)
        ingest = [*LOOMTUI, "ingest", mailbox, "--no-vectors"]
        subprocess.run(ingest, env=environment(home), capture_output=True, check=True)
        with Terminal(LOOMTUI, home) as terminal:
            terminal.wait_for(*FILLED, "░ Reading")
            for name, hands in each_activity(terminal, KEYS):
                report(f"{name}, while new mail is read", hands, baseline)


def main() -> None:
    baseline = bare()
    for size in (corpus.TENTH, corpus.FULL):
        at_rest(size, baseline)
    with StreamingModel() as model:
        during_import(model, baseline)
        during_streaming(model, baseline)
    during_ingest(baseline)
    during_reading(baseline)
