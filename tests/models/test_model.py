import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass

import psutil
import pytest

from loomtui.domain.errors import BadInput
from loomtui.models.errors import MalformedOutput, ModelError, WindowExceeded
from loomtui.models.gateway import Gateway
from loomtui.models.models import Models
from loomtui.models.trial import try_out
from loomtui.models.values import Delta, Usage
from loomtui.settings.sections.models import ModelConfig
from tests.support.model import Answer, ScriptedModel

ASK = [{"role": "user", "content": "Hello"}]
KEY = "swordfish-0123456789"


@dataclass
class City:
    name: str
    people: int


async def test_a_reply_streams_in_pieces_and_ends_with_the_whole(loom, model):
    model.say("The launch is on 9 April, as you decided.", reasoning="Check the claims.")
    *deltas, reply = [part async for part in loom.models.chat().stream(ASK)]
    assert len(deltas) > 2 and all(isinstance(delta, Delta) for delta in deltas)
    assert "".join(delta.text for delta in deltas) == reply.text == "The launch is on 9 April, as you decided."
    assert (reply.reasoning, reply.usage) == ("Check the claims.", Usage(100, 20))


async def test_fragments_of_tool_calls_are_joined(loom, model):
    model.queue(Answer(calls=[("search", {"query": "launch"}), ("fetch", "{broken")]))
    calls = (await loom.models.chat().complete(ASK)).tool_calls
    assert [(call.name, call.arguments) for call in calls] == [("search", '{"query": "launch"}'), ("fetch", "{broken")]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer(f"Incorrect API key {KEY}", status=401), "API key MY_KEY. Correct it in your environment"),
        (Answer("Slow down", status=429), "rate limit"),
        (Answer("No such model", status=404), "There is no model"),
        (Answer(f"Boom\n\x1b[2J at {KEY}", status=500), "failed: Boom"),
        (Answer(f"Bad header {KEY}", status=400), "refused the request: Bad header"),
        (Answer("Half a", then="drop"), "broke before the reply was complete"),
        (Answer(then="garble"), "cannot be read"),
        (Answer(then="stall"), "sent nothing for 0.5 seconds"),
    ],
)
async def test_a_fault_is_one_plain_line_without_the_key(loom, settings, model, monkeypatch, answer, words):
    monkeypatch.setenv("MY_KEY", KEY)
    settings.update({"model.key_name": "MY_KEY", "model.timeout": 0.5 if answer.then == "stall" else 60})
    model.queue(answer)
    with pytest.raises(ModelError) as raised:
        await loom.models.chat().complete(ASK)
    line = str(raised.value)
    assert words in line and line.isprintable() and KEY not in line and "litellm" not in line
    assert len(model.requests) <= 1, "nothing is retried behind the user's back"


async def test_a_dead_server_is_named(loom):
    server = ScriptedModel().start()
    server.stop()
    with pytest.raises(ModelError, match=r"Cannot reach openai/x at 127\.0\.0\.1:\d+"):
        await loom.models.of(ModelConfig(name="openai/x", api_base=server.url)).complete(ASK)


async def test_too_large_a_request_has_an_error_of_its_own(loom, model):
    model.overflow()
    with pytest.raises(WindowExceeded):
        await loom.models.chat().complete(ASK)


async def test_cancelling_hangs_up_and_leaves_the_model_usable(loom, model):
    model.stall("Once upon")
    task = asyncio.create_task(loom.models.chat().complete(ASK))
    assert await asyncio.to_thread(model.stalled.wait, 60)
    task.cancel()
    assert await asyncio.to_thread(model.hung_up.wait, 60)
    assert (await loom.models.chat().complete(ASK)).text == "OK."


async def test_structured_output_is_retried_with_its_fault(loom, model):
    model.say("Sure!").answer_json({"name": "Oslo", "people": "many"})
    model.say('<think>{hm}</think>Here:\n```json\n{"name": "Oslo", "people": 7}\n```')
    assert await loom.models.chat().structured(ASK, City) == (City("Oslo", 7), Usage(300, 60))
    assert "$.people" in model.prompt()


async def test_structured_output_gives_up_and_says_what_it_cost(loom, model):
    model.respond_with(lambda _: {"n": "one"})
    with pytest.raises(MalformedOutput, match="3 tries") as raised:
        await loom.models.chat().structured(ASK, {"type": "object", "properties": {"n": {"type": "integer"}}})
    assert raised.value.usage.tokens == 360


async def test_a_trial_blames_the_limit_and_not_the_model_when_every_reply_is_cut_off(loom, model):
    model.respond_with(lambda _: Answer(text="Let me think", then="length"))
    trial = await try_out(loom.models.chat())
    assert len(trial.problems) == 2
    assert all("cut off" in problem for problem in trial.problems)


async def test_a_server_that_takes_no_schema_is_asked_in_words(loom, model):
    model.fail(400, "response_format is not supported").answer_json({"name": "Oslo", "people": 7})
    assert (await loom.models.chat().structured(ASK, City))[0] == City("Oslo", 7)
    assert "response_format" not in model.requests[-1] and '"people"' in model.prompt()


async def test_a_schema_cannot_make_the_host_fetch_an_address(loom, model):
    model.answer_json({})
    with pytest.raises(BadInput, match=r"\$ref"):
        await loom.models.chat().structured(ASK, {"$ref": f"{model.url}/schema.json"})
    assert len(model.headers) == 1


async def test_ollama_is_told_the_window(loom, model):
    ollama = loom.models.of(ModelConfig(name="ollama/scripted", api_base=model.address))
    assert (await ollama.complete(ASK)).text == "OK."
    assert model.requests[0]["options"]["num_ctx"] == (await ollama.info()).window == 8192


async def test_what_is_known_of_a_model(loom, model):
    assert (await loom.models.chat().info()).window == 8192
    listed = loom.models.of(ModelConfig(name="gpt-4o"))
    assert (await listed.info()).window == 128_000 and (await listed.priced(1000, 1000)).cost > 0
    with pytest.raises(ModelError, match="knows no provider"):
        await loom.models.of(ModelConfig(name="nonsense")).info()


@pytest.mark.parametrize(
    ("config", "remote"),
    [
        ({"name": "openai/x"}, True),
        ({"name": "openai/x", "api_base": "http://localhost:1/v1"}, False),
        ({"name": "openai/x", "api_base": "http://[::1]:1/v1"}, False),
        ({"name": "openai/x", "api_base": "http://localhost.example.com/v1"}, True),
        ({"name": "openai/x", "api_base": "http://localhost:1/v1", "remote": True}, True),
        ({"name": "ollama/x:cloud", "api_base": "http://localhost:1"}, True),
    ],
)
async def test_which_models_are_remote(loom, config, remote):
    assert loom.models.of(ModelConfig(**config)).remote is remote


async def test_a_providers_key_goes_to_another_address_only_by_name(loom, settings, model, monkeypatch):
    """With a helper of its own, which starts with the key in the environment and is then killed."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    gateway = Gateway()
    models = Models(settings, loom.secrets, gateway)
    try:
        await models.chat().complete(ASK)
        assert KEY not in str(model.headers[-1])
        helper = psutil.Process(gateway.pid)
        assert KEY not in json.dumps(helper.environ())

        settings.update({"model.key_name": "OPENAI_API_KEY"})
        model.stall()
        task = asyncio.create_task(models.chat().complete(ASK))
        assert await asyncio.to_thread(model.stalled.wait, 60)
        assert model.headers[-1]["Authorization"] == f"Bearer {KEY}"
        assert {peer.raddr.ip for peer in helper.net_connections()} == {"127.0.0.1"}
        helper.kill()
        with pytest.raises(ModelError, match="ended"):
            await task
    finally:
        await gateway.close()


def test_the_helper_exits_when_its_parent_is_gone():
    command = [sys.executable, "-m", "loomtui.models.helper"]
    assert subprocess.run(command, input=b"", capture_output=True, timeout=60).returncode == 0


async def test_without_a_model_nothing_is_started(loom, settings):
    gateway = Gateway()
    models = Models(settings, loom.secrets, gateway)
    models.warm()
    await asyncio.sleep(0)
    assert (models.chat(), models.background(), gateway.pid) == (None, None, None)
    assert "litellm" not in sys.modules
