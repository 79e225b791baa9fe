"""Many processes on one store: every acknowledged write is there once, and nobody hears of a lock."""

import asyncio
import itertools
import os
import signal
import sys

import httpx
from mcp import Client, StdioServerParameters

from loomtui.store import backups
from loomtui.store.keys import find_key
from tests.faults.launcher import until
from tests.faults.stores import assert_sound, column, texts, write_log

ROUNDS = 5


def test_first_starts_that_race_make_one_store(launcher, home):
    said = [f"Note number {number}" for number in range(10)]
    racing = [launcher.start("remember", text) for text in said]
    ended = [process.wait() for process in racing]
    assert [one.status for one in ended] == [0] * len(said), ended
    assert sum("Created" in one.err for one in ended) == 1
    assert len((home / "loom.key").read_text().splitlines()) == 1
    assert texts("claims") == said
    assert_sound()


def test_backups_in_the_same_second_are_each_whole(launcher, settings, tmp_path):
    write_log(tmp_path / "log.jsonl", 1000)
    launcher.run("ingest", tmp_path / "log.jsonl")
    ended = [process.wait() for process in [launcher.start("backup", "--json") for _ in range(4)]]
    assert [one.status for one in ended] == [0] * 4, ended
    made = list(settings.paths.backups.iterdir())
    assert len(made) == 4
    for backup in made:
        backups.verify(backup, find_key(settings).secret)


async def test_two_apps_serve_mcp_and_commands_write_at_once(launcher, open_app, tmp_path):
    lines = write_log(log := tmp_path / "log.jsonl", 1500)
    token = launcher.run("token", "create", "script", "--json").json["token"]
    serve = launcher.start("serve", "--port", 0)
    apps = [open_app() for _ in range(2)]
    url = until(lambda: serve.out, "serve to listen").split()[-1]
    notes = {name: [f"Note {number} by {name}" for number in range(ROUNDS)] for name in ("http", "mcp", "command")}
    messages = [[f"Message {number} in window {window}." for number in range(ROUNDS)] for window in range(2)]

    def by_http():
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as http:
            for text in notes["http"]:
                http.post("/v1/memory/claims", json={"text": text}, timeout=120).raise_for_status()

    async def by_mcp(client):
        for text in notes["mcp"]:
            assert not (await client.call_tool("memory_remember", {"text": text})).is_error

    def by_command():
        for text in notes["command"]:
            assert launcher.run("remember", text).err == ""

    def by_app(terminal, said):
        for text in said:
            terminal.paste(text)

            def sent(text=text):
                terminal.type("\r")  # Again if need be: it is refused while the last reply is under way.
                return text in texts("messages")

            until(sent, text, every=0.3)

    mcp = StdioServerParameters(command=sys.executable, args=["-m", "loomtui", "mcp"], env=dict(os.environ))
    async with Client(mcp) as client:
        others = [launcher.start(*command) for command in [("ingest", log), ("ingest", log), ("tick",), ("backup",)]]
        in_apps = [asyncio.to_thread(by_app, app[0], said) for app, said in zip(apps, messages, strict=True)]
        await asyncio.gather(by_mcp(client), asyncio.to_thread(by_http), asyncio.to_thread(by_command), *in_apps)

    assert [process.wait().status for process in others] == [0] * len(others)
    for terminal, app in apps:
        terminal.sees("Note 4 by http", "Note 4 by mcp", "Note 4 by command")
        terminal.type("\x11")
        assert app.wait().status == 0
        assert not any(word in terminal.received for word in (b"locked", b"busy", b"on a bug"))
    serve.signal(signal.SIGTERM)
    assert (serve.wait().status, serve.wait().err) == (0, "")
    assert_sound()
    assert texts("claims") == sorted(itertools.chain(*notes.values()))
    assert sorted(column("SELECT text FROM messages WHERE role = 'user'")) == sorted(itertools.chain(*messages))
    assert sorted(column("SELECT text FROM records WHERE kind = 'message'")) == sorted(lines)
