import asyncio
import socket
import sys

import psutil
import pytest

from tests.support.chat import ask, logs, write_build, write_strategy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the kernel's confinement is Linux's")


@pytest.fixture
async def confined(loom):
    if (level := await loom.strategies.level()).name != "full":
        pytest.skip(f"this system offers only: {level}")
    return loom


async def test_what_is_denied_raises_oserror(confined, home, tmp_path):
    secret = tmp_path / "diary.txt"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(secret)!r}).read()",
            f"open({str(home / 'loom.db')!r}, 'rb').read()",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"os.listdir({str(home)!r})",
            f"os.unlink({str(secret)!r})",
            f"os.chmod({str(secret)!r}, 0o777)",
            f"os.truncate({str(secret)!r}, 0)",
            f"socket.create_connection({server.getsockname()!r})",
            "socket.socket(socket.AF_UNIX)",
            "subprocess.run(['true'])",
            "os.fork()",
            f"os.kill({psutil.Process().pid}, 0)",
            "open('/proc/self/environ').read()",
            "open('/dev/tty')",
        ]
        write_build(
            confined,
            "import os, socket, subprocess",
            f"for attempt in {attempts!r}:",
            "    try: eval(attempt); ctx.log('allowed', attempt)",
            "    except OSError: ctx.log('denied')",
        )
        reply = await ask(confined, strategy="mine")
    assert await logs(confined, reply) == ["denied"] * len(attempts)
    assert secret.read_text() == "private"


async def test_the_standard_library_works_and_the_host_is_absent(confined):
    write_build(
        confined,
        "import decimal, hashlib, os, sqlite3, statistics, sys, zoneinfo",
        "print(dict(os.environ), statistics.mean([1, 3]), zoneinfo.ZoneInfo('Asia/Tokyo'))",
        "print(sorted({name.split('.')[1] for name in sys.modules if name.startswith('loomtui.')}))",
    )
    reply = await ask(confined, strategy="mine")
    assert await logs(confined, reply) == ["{} 2 Asia/Tokyo", "['domain', 'sandbox', 'strategy']"]


async def test_the_top_level_runs_only_in_the_sandbox(confined, tmp_path):
    write_strategy(confined, "def build(self, ctx): pass", top=f"open({str(tmp_path / 'ran')!r}, 'w')")
    listing = await confined.strategies.get("mine")
    assert (listing.error.line, "PermissionError" in listing.error.problem) == (6, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("while True: pass", "more than 0.5 s"),
        ("import re; re.match('(a+)+$', 'a' * 60 + 'b')", "more than 0.5 s"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("bytearray(2 * 1024**3)", "more memory"),
        ("while True: ctx.count_tokens('')", "it "),
        ("while True: print('x' * 5000)", "it "),
        ("ctx.slot('a', 'x', trim='sideways')", "sideways"),
        ("ctx.memory.search('x', k=-1)", ">= 0"),
    ],
)
async def test_a_failure_costs_one_turn_its_strategy(confined, line, said):
    confined.settings.update({"sandbox.seconds": 0.5})
    write_build(confined, "pass", line)
    reply = await ask(confined, strategy="mine")
    (warning,) = reply.details.warnings
    assert "mine.py, line 7: " in warning and said in warning
    assert (reply.status, reply.strategy) == ("done", "recall")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("import os; os._exit(1)", "crashed"),
        ("ctx.slot('big', 'x' * 5_000_000)", "too much"),
        ("ctx.state['x'] = object()", "JSON values only"),
        ("w = ctx._host._writer; w.write(b'\\xff\\xff\\xff\\xff'); w.flush()", "unusable"),
        ("w = ctx._host._writer; w.write(b'\\0\\0\\0\\3cos'); w.flush()", "unusable"),
    ],
)
async def test_nothing_that_a_worker_sends_is_trusted(confined, line, said):
    write_build(confined, line)
    (warning,) = (await ask(confined, strategy="mine")).details.warnings
    assert "mine.py, line" in warning and said in warning


async def test_a_spinning_worker_has_no_key_and_dies_with_its_host(confined, monkeypatch):
    confined.settings.update({"sandbox.seconds": 100})
    write_build(confined, "while True: pass")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-fictional")
    command = (sys.executable, "-m", "loomtui", "ask", "Hello?", "--strategy", "mine")
    host = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.DEVNULL)
    family, spinning = [], False
    while not spinning:
        await asyncio.sleep(0.05)
        family = psutil.Process(host.pid).children(recursive=True)
        spinning = any(one.ppid() != host.pid and one.cpu_times().user > 0.2 for one in family)
    assert not any("OPENAI_API_KEY" in one.environ() for one in family if one.ppid() == host.pid)
    host.kill()
    await host.wait()
    async with asyncio.timeout(20):
        while any(map(_running, family)):
            await asyncio.sleep(0.02)


def _running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
