import shutil

import pytest

from tests.faults.launcher import Launcher
from tests.faults.stores import DECISION, texts, write_log
from tests.faults.terminal import Terminal


@pytest.fixture(scope="session")
def _launcher():
    launcher = Launcher()
    yield launcher
    launcher.close()


@pytest.fixture
def launcher(_launcher):
    yield _launcher
    _launcher.end_all()


@pytest.fixture
def run(launcher):
    return launcher.run


@pytest.fixture
def used(run, tmp_path, tmp_path_factory):
    """A store with a decision and a chat log, with `backup.db` and `export.jsonl` beside the home.

    Gives the texts of its records. Made once, and copied after that.
    """
    kept = tmp_path_factory.getbasetemp() / "used"
    if kept.exists():
        shutil.copytree(kept, tmp_path, dirs_exist_ok=True)
    else:
        write_log(tmp_path / "log.jsonl", 300)
        run("ingest", tmp_path / "log.jsonl")
        run("remember", DECISION, "--kind", "decision")
        run("backup", tmp_path / "backup.db")
        run("export", tmp_path / "export.jsonl")
        shutil.copytree(tmp_path, kept)
    return texts()


@pytest.fixture
def new_terminal():
    made = []
    yield lambda: made.append(Terminal()) or made[-1]
    for terminal in made:
        terminal.close()


@pytest.fixture
def open_app(launcher, new_terminal):
    """`terminal, app = open_app()`: the real app on a pseudo-terminal, ready for keys."""

    def start(ready="recall", **more):
        terminal = new_terminal()
        app = launcher.start(terminal=terminal.name, **more)
        terminal.sees("Cards", "Memory", ready)
        return terminal, app

    return start
