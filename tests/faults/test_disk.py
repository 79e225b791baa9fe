"""A full disk, a read-only folder and a damaged file: a plain message, and nothing acknowledged is lost."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from tests.faults.launcher import until
from tests.faults.stores import DECISION, assert_sound, files_in, opened, texts, write_log

FULL = ("is full", "No space left")
READ_ONLY = ("read-only", "Permission denied")
PAGE = 4096


class SmallDisk:
    """The home, moved to a real file system that is small enough to fill."""

    def __init__(self, launcher, home):
        self._home, self._there = home, launcher.reach(launcher.disk / "home")
        self._filler = self._there.with_name("filler")
        self.folder = launcher.disk / "home"
        self.env = {"LOOMTUI_HOME": str(self.folder)}
        shutil.copytree(home, self._there)

    def fill(self, leave=0):
        with suppress(OSError), self._filler.open("ab", buffering=0) as filler:
            while filler.write(bytes(2**20)):
                pass
        os.truncate(self._filler, self._filler.stat().st_size - leave)

    def free(self):
        self._filler.unlink(missing_ok=True)

    def move_back(self):
        shutil.rmtree(self._home)
        shutil.copytree(self._there, self._home)

    def clear(self):
        self.free()
        shutil.rmtree(self._there)


@pytest.fixture
def small_disk(launcher, home):
    if launcher.disk is None:
        pytest.skip("this system lets no test mount a file system")
    disks = []
    yield lambda: disks.append(SmallDisk(launcher, home)) or disks[0]
    launcher.end_all()
    for disk in disks:
        disk.clear()


def large_changes(folder, home):
    write_log(folder / "long.jsonl", 3000)
    return [
        ("ingest", folder / "long.jsonl"),
        ("backup",),
        ("export", home / "all.jsonl"),
        ("key", "rotate"),
        ("key", "off", "--yes"),
        ("restore", folder / "backup.db"),
        ("import", folder / "export.jsonl", "--replace"),
    ]


SMALL_CHANGES = [("remember", "Not saved"), ("ask", "When?"), ("tick",), ("forget", "c1"), ("key", "move", "file")]


def assert_as_before(home, used):
    assert_sound(holding=used)
    assert [*home.glob(".*"), *home.glob("backups/*"), *home.glob("*.jsonl")] == []


def test_a_full_disk_refuses_every_change(run, small_disk, home, tmp_path, used):
    disk = small_disk()
    for room, changes in ((0, SMALL_CHANGES), (90_000, large_changes(tmp_path, disk.folder))):
        for change in changes:
            disk.fill(leave=room)
            run(*change, env=disk.env, status=None).says(*FULL)
    disk.free()
    run("remember", "Saved", env=disk.env)
    disk.move_back()
    assert_as_before(home, sorted([*used, "Saved"]))


def test_a_disk_that_fills_as_a_restore_sets_the_store_aside(run, small_disk, home, tmp_path, used):
    disk = small_disk()
    disk.fill(leave=(home / "loom.db").stat().st_size * 8 // 5)
    run("restore", tmp_path / "backup.db", env=disk.env, status=None).says(*FULL)
    disk.move_back()
    assert_as_before(home, used)


@pytest.mark.parametrize("room", [0, PAGE, 50_000])
def test_a_first_start_on_a_full_disk_leaves_nothing_in_the_way(run, small_disk, room):
    disk = small_disk()
    disk.fill(leave=room)
    run("remember", DECISION, env=disk.env, status=None).says(*FULL)
    disk.free()
    assert "Created" in run("remember", DECISION, env=disk.env).err


def test_an_ingest_that_meets_a_size_limit_carries_on_later(run, tmp_path):
    lines = write_log(log := tmp_path / "log.jsonl", 3000)
    run("ingest", log, largest_file=1_200_000, status=None).says(*FULL)
    assert_sound()
    assert 0 < len(texts()) < len(lines)
    run("ingest", log)
    assert texts() == sorted(lines)


def test_output_to_a_full_disk_is_a_failure(run, used):
    for command in (("export",), ("state", "--json")):
        ended = run(*command, stdout="/dev/full", status=None)
        ended.says(*FULL)
        assert len(ended.err.splitlines()) == 1


def test_the_app_outlasts_a_full_disk_and_keeps_what_was_typed(open_app, small_disk, used):
    disk = small_disk()
    terminal, app = open_app(env=disk.env)
    terminal.sees("checked")
    disk.fill()
    terminal.type("Is the launch still on?\r")
    terminal.sees("full.", "Is the launch still on?")
    disk.free()
    terminal.type("\r")
    terminal.sees("Recall only")
    disk.fill()
    terminal.type("\x11")
    assert app.wait().status == 0
    terminal.assert_restored()
    disk.free()
    disk.move_back()
    assert_sound()
    assert texts("messages").count("Is the launch still on?") == 1
    assert set(used) < set(texts())


@pytest.mark.parametrize("locked", ["folder", "file"])
def test_what_is_read_only_is_named_and_left_alone(run, launcher, new_terminal, home, tmp_path, used, locked):
    before = (home / "loom.db").read_bytes()
    path = home if locked == "folder" else home / "loom.db"
    path.chmod(0o500 if locked == "folder" else 0o400)
    for change in [*SMALL_CHANGES, ("ingest", tmp_path / "export.jsonl"), ("key", "rotate")]:
        run(*change, status=None).says(*READ_ONLY)
    if locked == "folder":
        terminal = new_terminal()
        assert launcher.start(terminal=terminal.name).wait().status == 1
        assert b"read-only" in terminal.received
    path.chmod(0o700 if locked == "folder" else 0o600)
    assert (home / "loom.db").read_bytes() == before
    run("remember", "Saved")
    assert_as_before(home, sorted([*used, "Saved"]))


def test_a_copy_to_a_read_only_folder_names_it(run, tmp_path, used):
    (folder := tmp_path / "usb").mkdir(0o500)
    for command in (("backup", folder), ("export", folder / "all.jsonl"), ("export", "--markdown", folder / "state")):
        run(*command, status=None).says(str(folder))


def overwrite(path, start, length):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xa5" * length)


def page_of_records():
    with opened() as db:
        return db.value("SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'records'") * PAGE


DAMAGE = {
    "first page": lambda store: overwrite(store, 0, 200),
    "a middle page": lambda store: overwrite(store, page_of_records(), 200),
    "cut short": lambda store: os.truncate(store, store.stat().st_size // 2 + 100),
    "cut to nothing": lambda store: os.truncate(store, 0),
}


@pytest.mark.parametrize("encrypted", [True, False], ids=["encrypted", "plain"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_named_left_alone_and_restored(run, home, tmp_path, used, damage, encrypted):
    if not encrypted:
        run("key", "off", "--yes")
        (tmp_path / "backup.db").unlink()
        run("backup", tmp_path / "backup.db")
    DAMAGE[damage](store := home / "loom.db")
    before = store.read_bytes()

    for command in [("show", "r5"), ("remember", "Not saved"), ("export", tmp_path / "out"), ("backup",), ("doctor",)]:
        run(*command, status=None).says("loomtui restore")
    assert store.read_bytes() == before
    assert files_in(home / "backups") == {}

    aside = run("restore", tmp_path / "backup.db", "--json").json["set_aside"]
    assert (Path(aside).read_bytes() if aside else b"") == before
    assert_sound(holding=used)


def test_the_app_names_a_damaged_store(launcher, new_terminal, open_app, home, used):
    DAMAGE["a middle page"](home / "loom.db")
    terminal, app = open_app("")
    terminal.type("What about the supplier contract?\rA draft")
    terminal.sees("A draft")
    until(lambda: b"damaged" in terminal.received, lambda: terminal.text)
    terminal.type("\x11")
    assert app.wait().status == 0, terminal.after_the_app
    terminal.assert_restored()

    DAMAGE["first page"](home / "loom.db")
    terminal = new_terminal()
    assert launcher.start(terminal=terminal.name).wait().status == 1
    assert b"damaged" in terminal.received


def assert_can_be_copied_out(run, tmp_path, env=None):
    for copy in (("backup", "out.db"), ("export", "out.jsonl"), ("export", "--markdown", "out")):
        run(*copy[:-1], tmp_path / copy[-1], env=env)
        assert (tmp_path / copy[-1]).exists()
    assert "cannot be written" in run("export", env=env).err


def test_a_home_on_a_full_disk_can_be_copied_elsewhere(run, small_disk, tmp_path, used):
    disk = small_disk()
    disk.fill(leave=8 * PAGE)  # SQLite needs this much to open it at all.
    assert_can_be_copied_out(run, tmp_path, disk.env)


def test_a_read_only_store_can_be_copied_elsewhere(run, home, tmp_path, used):
    (home / "loom.db").chmod(0o400)
    assert_can_be_copied_out(run, tmp_path)


def test_a_read_only_home_can_be_copied_elsewhere(run, home, tmp_path, used):
    home.chmod(0o500)
    try:
        assert_can_be_copied_out(run, tmp_path)
    finally:
        home.chmod(0o700)
