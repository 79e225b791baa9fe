"""Every test gets a temporary home, a stopped clock and no keys."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from loomtui.loom import Loom
from loomtui.models.gateway import Gateway
from loomtui.settings.settings import Settings
from tests.support.model import ScriptedModel

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

NOW = "2026-03-02T10:00:00+01:00"  # a Monday
CONFIG = """\
[me]
name = "Sam"
addresses = ["sam@example.com"]
timezone = "Europe/Berlin"

[embedding]
name = "none"
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / "config.toml").write_text(CONFIG)
    monkeypatch.setenv("LOOMTUI_HOME", str(folder))
    monkeypatch.setenv("LOOMTUI_NOW", NOW)
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in [name for name in os.environ if name.endswith("_API_KEY") or name == "NO_COLOR"]:
        monkeypatch.delenv(name)
    return folder


@pytest.fixture
def settings(home):
    """Move time with `settings.clock.set(...)`; change the config with `settings.update({...})`."""
    return Settings()


@pytest.fixture(scope="session")
async def gateway():
    """Shared, because litellm takes seconds to import."""
    shared = Gateway()
    yield shared
    await shared.close()


@pytest.fixture
async def loom(settings, gateway):
    async with Loom.open(settings, gateway=gateway) as opened:
        yield opened


@pytest.fixture
def model(settings):
    """A scripted model behind HTTP, set as the configured one."""
    server = ScriptedModel()
    server.start()
    settings.update({"model.name": "openai/scripted", "model.api_base": server.url, "model.context_window": 8192})
    yield server
    server.stop()


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(home):
    """Runs the real command in a process of its own: `await cli("state", "--json")`."""

    async def run(*arguments, input="", status=0, env=None):
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "loomtui", *map(str, arguments)),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=os.environ | (env or {}),
        )
        out, err = await process.communicate(input.encode())
        ran = Ran(process.returncode, out.decode(), err.decode())
        assert "Traceback" not in ran.err, ran.err
        assert status is None or ran.status == status, ran
        return ran

    return run
