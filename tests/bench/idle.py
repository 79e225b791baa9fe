"""What the open app costs while nobody touches it, after a question has loaded all that recall and chat need."""

import subprocess
import time
from contextlib import suppress

import psutil

from tests.bench import corpus
from tests.bench.figures import show
from tests.bench.ingest import write_mailbox
from tests.bench.terminal import BARE_APP, FILLED, LOOMTUI, Terminal, environment

SECONDS = 60


def megabytes(terminal: Terminal, kind: str) -> float:
    """`pss` shares out the pages that processes have in common; `rss` counts them once for each. Linux has both."""
    total = 0
    for process in terminal.processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, kind, memory.rss)
    return total / 1e6


def ask(app: Terminal) -> None:
    app.send("What was said about the invoice?\r")
    app.wait_for("memory · recall")
    app.settle()


def at_rest(size: int) -> None:
    with corpus.home(size) as home, Terminal(LOOMTUI, home) as app, Terminal(BARE_APP, home) as bare:
        app.wait_for(*FILLED)
        ask(app)
        bare.wait_for("A bare app")
        started, top = time.perf_counter(), app.lines[1:]
        spent = {terminal: terminal.cpu_seconds() for terminal in (app, bare)}
        sent = app.watch(SECONDS)
        ours, theirs = ((one.cpu_seconds() - spent[one]) / (time.perf_counter() - started) for one in (app, bare))
        of = f"{size:,} records"
        show(f"idle CPU, {of}", f"{ours:.2%}", f"of a core; a bare Textual app {theirs:.2%}", "under 1%", ours < 0.01)
        only_clock = app.lines[1:] == top and sent < 1000
        show(f"idle output, {of}", f"{sent:,} bytes", f"in {SECONDS} s", "only the clock", only_clock)
        for kind in ("pss", "rss"):
            used, least = megabytes(app, kind), megabytes(bare, kind)
            comparison = f"{len(app.processes)} processes; a bare Textual app {least:.0f} MB"
            show(f"memory ({kind.upper()}), {of}", f"{used:.0f} MB", comparison, "under 300 MB", used < 300)


def after_reading() -> None:
    """The same, once the built-in reader has loaded its network for some new mail and let it go."""
    with corpus.home(corpus.FULL) as home:
        ingest = [*LOOMTUI, "ingest", write_mailbox(home / "new.mbox", seed=5, size=200), "--no-vectors"]
        subprocess.run(ingest, env=environment(home), capture_output=True, check=True)
        with Terminal(LOOMTUI, home) as app:
            app.wait_for(*FILLED, "░ Reading")
            ask(app)
            used = megabytes(app, "rss")
    show("memory (RSS), after reading 200 mails", f"{used:.0f} MB", "", "under 300 MB", used < 300)


def main() -> None:
    for size in (corpus.TENTH, corpus.FULL):
        at_rest(size)
    after_reading()
