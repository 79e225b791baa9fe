import pytest

from loomtui.loom import Loom
from loomtui.settings.settings import Settings
from tests.support.model import ScriptedModel
from tests.support.pilot import NARROW, running


@pytest.fixture
async def fresh(home, gateway):
    (home / "config.toml").write_text('[embedding]\nname = "none"\n')
    async with Loom.open(Settings(), gateway=gateway) as loom:
        yield loom


@pytest.fixture
def server(monkeypatch):
    server = ScriptedModel().start()
    monkeypatch.setenv("OLLAMA_API_BASE", server.address)
    yield server
    server.stop()


async def fill(app, *values):
    for value in values:
        await app.type(value)
        await app.press("enter")


async def test_first_run_with_no_model(fresh, server):
    async with running(fresh, NARROW) as app:
        await app.sees("Welcome", "No model", "its key is in the private file")
        await fill(app, "Sam", "sam@example.com, s@example.org", "Mars/Olympus")
        await app.press("enter")
        await app.sees("Mars/Olympus is not a time zone")
        await app.press("shift+tab")
        await fill(app, "europe/berlin")
        await app.press("enter")
        await app.no_longer_sees("Welcome")
    config = Settings().config
    assert (config.me.name, config.me.timezone, config.model) == ("Sam", "Europe/Berlin", None)
    assert config.me.addresses == ("sam@example.com", "s@example.org") and not server.headers


async def test_skipping_is_remembered(fresh):
    async with running(fresh, NARROW) as app:
        await app.sees("Welcome")
        await app.press("escape")
        await app.no_longer_sees("Welcome")
    assert not Settings().first_run


async def test_a_provider_is_offered_when_its_key_is_set(fresh, monkeypatch):
    monkeypatch.setenv("MISTRAL_API_KEY", "not-a-real-key")
    async with running(fresh, NARROW) as app:
        await app.sees("MISTRAL_API_KEY is set", "mistral/mistral-medium-latest")
        assert "OpenAI (" not in app.text and "not-a-real-key" not in app.text


async def test_ollama_lists_its_models(fresh, server):
    async with running(fresh, NARROW) as app:
        await app.sees("Welcome")
        await app.press("enter", "enter", "enter", "down", "enter", "enter")
        await app.sees("It serves scripted")
        await app.press("enter")
        await app.no_longer_sees("Welcome")
    assert Settings().config.model.name == "ollama_chat/scripted" and server.requests


async def test_a_server_is_tested_and_its_key_stays_out_of_the_config(loom, server):
    server.fail(401)
    async with running(loom, NARROW) as app:
        app.app.main.action_place("setup")
        await app.sees("You and your model")
        await app.press("down", "down", "enter")
        await fill(app, server.url, "wrong-key")
        await app.sees("It serves scripted")
        await app.press("enter")
        await app.sees("did not accept the API key")
        assert Settings().config.model is None and "wrong-key" not in app.text
        await app.press("shift+tab")
        await app.type("right-key")
        await app.press("ctrl+s")
        await app.sees("recall · openai/scripted")
    assert Settings().config.model.context_window == 4096
    assert "right-key" not in loom.settings.paths.config.read_text()
    await loom.models.chat().complete([{"role": "user", "content": "Hi"}])
    assert server.headers[-1]["Authorization"] == "Bearer right-key"
