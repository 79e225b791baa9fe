"""However the app ends, the terminal is as it was, the draft is kept, and no process stays behind."""

import getpass
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.faults.launcher import none_left, until
from tests.faults.stores import assert_sound, column
from tests.support.mail_servers import free_port, wait_for_port
from tests.support.programs import ROOT, program

DRAFT = "Half a thought"
CTRL_O, CTRL_Q, F1 = "\x0f", "\x11", "\x1bOP"


def drafts():
    return column("SELECT draft FROM conversations")


def type_a_draft(terminal, app):
    """Returns the app's processes, once they include a strategy's worker."""
    until(lambda: len(app.family) >= 4, "a worker")
    terminal.type(DRAFT)
    terminal.sees(DRAFT)
    return app.family


@pytest.mark.parametrize("how", ["quit", "SIGTERM", "SIGHUP", "SIGINT"])
def test_leaving(open_app, how):
    terminal, app = open_app()
    family = type_a_draft(terminal, app)
    terminal.type(CTRL_Q) if how == "quit" else app.signal(signal.Signals[how])
    assert app.wait().status == 0
    terminal.assert_restored()
    assert "Traceback" not in terminal.after_the_app
    assert drafts() == [DRAFT]
    none_left(family)


@pytest.mark.parametrize("signalled", [True, False], ids=["with SIGHUP", "without"])
def test_closing_the_window(open_app, signalled):
    terminal, app = open_app(controlling=signalled)
    family = type_a_draft(terminal, app)
    terminal.close()
    none_left(family)
    assert drafts() == [DRAFT]


def test_a_crash_says_where_and_nothing_private(open_app):
    terminal, app = open_app(bug=("loomtui.tui.help:HelpScreen.compose_body", "sk-private"))
    family = type_a_draft(terminal, app)
    terminal.type(F1)
    assert app.wait().status == 1
    terminal.assert_restored()
    assert "stopped on a bug (RuntimeError)" in terminal.after_the_app
    assert b"sk-private" not in terminal.received
    assert drafts() == [DRAFT]
    none_left(family)


def test_an_editor_that_fails_costs_nothing(open_app, tmp_path):
    editor = tmp_path / "editor"
    terminal, app = open_app(env={"VISUAL": "", "EDITOR": str(editor)})
    terminal.type(DRAFT + CTRL_O)
    terminal.sees("Cannot run", DRAFT)
    for script, said in [
        ("exit 3", "status 3"),
        ('rm "$1"', "temporary file"),
        ("kill -INT 0", "signal 2"),  # as Ctrl+C does in an editor that leaves the terminal cooked
        ("stty raw -echo; kill -KILL $$", "signal 9"),
    ]:
        editor.write_text(f"#!/bin/sh\n{script}\n")
        editor.chmod(0o700)
        terminal.type(CTRL_O)
        terminal.sees(said, DRAFT)
    terminal.type(CTRL_Q)
    assert app.wait().status == 0
    terminal.assert_restored()
    assert drafts() == [DRAFT]


@pytest.mark.parametrize("how", ["SIGTERM", "hang up"])
def test_ending_while_the_editor_is_open(open_app, tmp_path, how):
    (scratch := tmp_path / ("too long for a socket " * 4)).mkdir()
    editor = "sh -c 'sleep 0.1; echo Editing; exec sleep 600'"
    terminal, app = open_app(env={"VISUAL": editor, "TMPDIR": str(scratch)})
    type_a_draft(terminal, app)
    terminal.type(CTRL_O)
    terminal.sees("Editing")
    family = app.family
    terminal.close() if how == "hang up" else app.signal(signal.SIGTERM)
    none_left(family)
    assert (drafts(), list(scratch.glob("loomtui-*"))) == ([DRAFT], [])
    if how == "SIGTERM":
        terminal.assert_restored()


_SSHD = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv HOME={folder}
"""


@pytest.fixture
def sshd(tmp_path):
    """Gives the server's process, and the command that logs in to it. Neither reads the user's own files."""
    for name in ("host", "user"):
        subprocess.run([program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    port = free_port()
    (tmp_path / "sshd_config").write_text(_SSHD.format(port=port, folder=tmp_path))
    (tmp_path / "known_hosts").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    if os.geteuid() == 0:  # As root it wants this empty folder, which its service would have made.
        Path("/run/sshd").mkdir(0o755, exist_ok=True)
    options = [
        "BatchMode=yes",
        "IdentitiesOnly=yes",
        "IdentityAgent=none",
        f"UserKnownHostsFile={tmp_path}/known_hosts",
    ]
    client = [program("ssh"), "-tt", "-F", "none", "-i", tmp_path / "user", "-p", str(port)]
    with subprocess.Popen([program("sshd"), "-D", "-e", "-f", tmp_path / "sshd_config"]) as server:
        try:
            wait_for_port(port, server)
            yield (
                psutil.Process(server.pid),
                [*client, *(f"-o{one}" for one in options), f"{getpass.getuser()}@127.0.0.1"],
            )
        finally:
            server.terminate()


def test_a_dropped_ssh_connection_keeps_the_draft_and_the_partial_reply(sshd, model, settings, new_terminal, open_app):
    settings.update({"curation.enabled": False})
    model.stall("The first half of")
    server, ssh = sshd
    passed = [f"{name}={os.environ[name]}" for name in ("LOOMTUI_HOME", "LOOMTUI_NOW")]
    command = shlex.join(["env", *passed, f"PYTHONPATH={ROOT}", sys.executable, "-m", "loomtui"])
    terminal = new_terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.slave)
    # Under a shell that stays, as after logging in.
    with subprocess.Popen([*ssh, f"{command}; true"], start_new_session=True, **streams) as client:
        try:
            terminal.sees("Cards", "Memory")
            terminal.type("When do we launch?\r")
            terminal.sees("The first half of")
            terminal.type(DRAFT)
            terminal.sees(DRAFT)
            family = server.children(recursive=True)
            assert any("loomtui.models.helper" in process.cmdline() for process in family)
        finally:
            client.kill()
    none_left(family)
    until(model.hung_up.is_set, "the request to end")
    assert_sound()
    assert column("SELECT status FROM messages") == ["done", "stopped"]

    settings.update({"model": None})
    again = open_app()[0]
    again.sees("Today", DRAFT)
    again.type("\x19")  # Ctrl+Y, from Today to the conversation
    again.sees("When do we launch?", "The first half of", DRAFT)
