"""Real litellm against a stand-in for each provider that set-up offers."""

from dataclasses import dataclass
from typing import Literal

import pytest

from loomtui.domain.errors import NotFound
from loomtui.memory.spending import CapReached
from loomtui.models.errors import ModelError, NoTools, Rejected, WindowExceeded
from loomtui.models.offers import offers
from loomtui.models.values import ModelInfo
from loomtui.settings.config import ConfigError
from tests.support import providers
from tests.support.chat import ask
from tests.support.model import Answer
from tests.support.providers import PROVIDERS, SIGNATURE, THOUGHT, Refusal

ASK = [{"role": "user", "content": "Hello"}]
PARAMETERS = {"type": "object", "properties": {"layer": {"enum": ["raw", "knowledge"]}}}
TOOL = {"type": "function", "function": {"name": "search", "description": "Search.", "parameters": PARAMETERS}}


@dataclass
class Found:
    kind: Literal["decision", "task"]


async def in_background(loom, provider):
    loom.settings.update({"model.name": provider.model, "model.api_base": provider.url})
    return await loom.memory.spending.ask(ASK, Found, max_tokens=500)


async def call_and_answer(model):
    call = (await model.complete(ASK, tools=[TOOL], max_tokens=500)).tool_calls[0]
    made = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
    result = {"role": "tool", "tool_call_id": call.id, "content": "Nothing."}
    messages = [*ASK, {"role": "assistant", "content": None, "tool_calls": [made]}, result]
    return await model.complete(messages, tools=[TOOL], max_tokens=500)


def test_every_offered_provider_has_a_stand_in(monkeypatch):
    for name in ("ANTHROPIC", "OPENAI", "GEMINI", "MISTRAL", "GROQ", "DEEPSEEK", "OPENROUTER", "XAI"):
        monkeypatch.setenv(f"{name}_API_KEY", "set")
    offered = {offer.model for offer in offers(None) if offer.kind == "provider"}
    assert len(offered) == 8 and offered <= {provider.model for provider in PROVIDERS}


@pytest.mark.parametrize("kind", PROVIDERS)
async def test_a_model_that_thinks_for_2500_tokens_works_at_the_first_try(loom, kind):
    with kind() as provider:
        assert (await loom.models.test(provider.config())).problems == ()
        assert (await call_and_answer(loom.models.of(provider.config()))).text == "OK."
        assert await in_background(loom, provider) == Found("decision")


@pytest.mark.parametrize(
    ("kind", "asked"),
    [
        (providers.Anthropic, lambda body: body["output_config"]["effort"] == "low"),
        (providers.Gemini, lambda body: body["generationConfig"]["thinkingConfig"]["thinkingLevel"] == "low"),
        (providers.Ollama, lambda body: body["think"] is False),
        (providers.DeepSeek, lambda body: body["thinking"] == {"type": "disabled"}),
        (providers.Mistral, lambda body: body["reasoning_effort"] == "none"),
        (providers.OpenAI, lambda body: "reasoning_effort" not in body),
        (providers.Groq, lambda body: body["reasoning_effort"] == "low"),
    ],
)
async def test_background_work_asks_for_the_least_thinking(loom, kind, asked):
    with kind() as provider:
        await in_background(loom, provider)
        assert asked(provider.requests[-1])


async def test_the_limit_rises_after_a_cut_off_and_stays_there(loom):
    with providers.LMStudio() as provider:
        provider.thinking = 6000
        await in_background(loom, provider)
        await in_background(loom, provider)
    assert [body["max_tokens"] for body in provider.requests] == [500, 4596, 12_788, 12_788]
    assert (await loom.memory.spending.today()).output == 4 * 6000


async def test_thinking_that_can_never_fit_asks_for_a_smaller_request(loom):
    with providers.Ollama() as provider, pytest.raises(WindowExceeded, match="context_window"):
        provider.thinking = 9000
        await in_background(loom, provider)
    assert len(provider.requests) == 2


async def test_an_answer_that_is_cut_off_gets_more_room(loom, model):
    model.queue(Answer('{"kind": "dec', then="length")).answer_json({"kind": "task"})
    assert (await loom.models.chat().structured(ASK, Found, max_tokens=500))[0] == Found("task")
    assert [body["max_tokens"] for body in model.requests] == [500, 1000]


def test_the_advice_after_a_cut_off_works():
    info = ModelInfo(window=8192, max_output=2048, tools=True, vision=False, provider_max=8192)
    assert (info.reply_room(None), info.reply_room(3000), info.reply_room(9000)) == (2048, 3000, 4096)
    assert "reply_tokens above 2048" in info.after_cut_off(None)
    assert "context_window" in info.after_cut_off(9000)
    assert "raise" not in ModelInfo(200_000, 4096, True, False, provider_max=4096).after_cut_off(None)


async def test_ollama_is_asked_what_a_model_can_do(loom):
    with providers.Ollama() as provider:
        info = await loom.models.of(provider.config()).info()
        assert info.tools and info.vision
        provider.capabilities, provider.thinking = ("completion",), 0
        trial = await loom.models.test(provider.config(reasoning_effort="high"))
        assert len(trial.problems) == 1 and "takes no tools" in str(trial)


@pytest.mark.parametrize(
    ("kind", "field", "value"),
    [
        (providers.DeepSeek, "reasoning_content", THOUGHT),
        (providers.OpenRouter, "reasoning_details", list(providers.OpenRouter.DETAILS)),
    ],
)
async def test_reasoning_goes_back_with_its_call(loom, kind, field, value):
    with kind() as provider:
        await call_and_answer(loom.models.of(provider.config()))
    assert provider.requests[-1]["messages"][1][field] == value


async def test_anthropics_signed_thinking_goes_back(loom):
    with providers.Anthropic() as provider:
        await call_and_answer(loom.models.of(provider.config()))
    block = provider.requests[-1]["messages"][1]["content"][0]
    assert block == {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}


async def test_deepseek_takes_a_call_from_an_earlier_turn(loom):
    made = {"id": "past00001", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    result = {"role": "tool", "tool_call_id": "past00001", "content": "Nothing."}
    with providers.DeepSeek() as provider:
        messages = [*ASK, {"role": "assistant", "content": None, "tool_calls": [made]}, result]
        assert (await loom.models.of(provider.config()).complete(messages, tools=[TOOL])).text == "OK."


async def test_openrouter_tells_windows_prices_and_tools(loom):
    with providers.OpenRouter() as provider:
        plain = loom.models.of(provider.config(name="openrouter/acme/plain", remote=True))
        info = await plain.info()
        assert (info.window, info.tools, info.vision) == (65_536, False, True)
        assert (await plain.priced(1000, 1000)).cost == pytest.approx(0.012)
        with pytest.raises(NoTools):
            await plain.complete(ASK, tools=[TOOL])


async def test_what_openrouter_bills_counts_against_the_cap(loom):
    with providers.OpenRouter() as provider:
        await in_background(loom, provider)
        await in_background(loom, provider)
        with pytest.raises(CapReached, match=r"\$0.50"):
            await in_background(loom, provider)


@pytest.mark.parametrize(
    ("kind", "status", "message", "words"),
    [
        (providers.Anthropic, 400, "Your credit balance is too low to access the Anthropic API.", "out of credit"),
        (providers.OpenAI, 429, "You exceeded your current quota (insufficient_quota).", "out of credit"),
        (providers.DeepSeek, 402, "Insufficient Balance", "out of credit"),
        (providers.Gemini, 400, "API key not valid. Please pass a valid API key.", "API key"),
        (providers.XAI, 400, "Incorrect API key provided: xa***yz.", "needs an API key"),
    ],
)
async def test_trouble_with_the_account_is_not_blamed_on_the_request(loom, kind, status, message, words):
    with kind() as provider, pytest.raises(ModelError, match=words) as raised:
        provider.refusal = Refusal(status, {"error": {"message": message}})
        await in_background(loom, provider)
    assert not isinstance(raised.value, Rejected), "curation would set the records aside"


@pytest.mark.parametrize(("code", "words"), [("insufficient_quota", "out of credit"), ("rate_limit", "Wait a moment")])
async def test_only_the_code_tells_spent_credit_from_a_rate_limit(loom, code, words):
    message = "You exceeded your current quota, please check your plan and billing details."
    with providers.OpenAI() as provider, pytest.raises(ModelError, match=words):
        provider.refusal = Refusal(429, {"error": {"message": message, "type": code, "code": code}})
        await in_background(loom, provider)


async def test_lm_studio_tells_its_window_and_its_overflow(loom):
    with providers.LMStudio() as provider:
        model = loom.models.of(provider.config())
        assert (await model.info()).window == 16_384
        provider.window = 4096  # The user has loaded it again.
        with pytest.raises(WindowExceeded):
            await model.complete([{"role": "user", "content": "word " * 5000}], max_tokens=100)
        assert (await model.info()).window == 4096


async def test_groqs_413_leads_to_a_smaller_request(loom):
    with providers.Groq() as provider:
        model = loom.models.of(provider.config())
        assert (await model.complete(ASK, max_tokens=4096)).text == "OK."
        assert (await model.info()).window == 8000
        with pytest.raises(WindowExceeded):
            await model.complete([{"role": "user", "content": "word " * 9000}], max_tokens=100)


async def test_an_effort_that_the_server_refuses_is_left_out(loom, model):
    model.fail(400, "Unrecognized request argument supplied: reasoning_effort")
    for _ in range(2):
        await loom.memory.spending.ask(ASK, Found)
    assert [body.get("reasoning_effort") for body in model.requests] == ["low", None, None]
    assert "response_format" in model.requests[-1]


async def test_a_named_model_has_its_own_settings_and_a_call_may_change_them(loom, settings, model):
    table = {"name": "openai/quick", "api_base": model.url, "temperature": 0.2, "reasoning_effort": "low"}
    settings.update({"models.fast": table})
    await loom.models.named("fast").complete(ASK)
    await loom.models.chat("fast").complete(ASK, temperature=0, reasoning_effort="high")
    sent = [(body["model"], body["temperature"], body["reasoning_effort"]) for body in model.requests]
    assert sent == [("quick", 0.2, "low"), ("quick", 0, "high")]
    with pytest.raises(NotFound, match="It has fast"):
        loom.models.named("slow")
    with pytest.raises(ConfigError, match="temperature"):
        settings.update({"models.fast.temperature": 3})


async def test_raising_reply_tokens_gives_a_longer_reply(cli, settings, model):
    model.queue(Answer("Once upon", then="length"))
    assert "reply_tokens above 2048" in str((await cli("ask", "Tell it all", "--json")).json["warnings"])
    settings.update({"chat.reply_tokens": 3000})
    await cli("ask", "Tell it all")
    assert [body["max_tokens"] for body in model.requests] == [2048, 3000]


@pytest.mark.parametrize("kind", [providers.DeepSeek, providers.Anthropic, providers.Gemini, providers.Groq])
async def test_a_chat_turn_gets_through_a_tool_call(loom, settings, kind):
    with kind() as provider:
        settings.update({"model.name": provider.model, "model.api_base": provider.url})
        assert (await ask(loom, "When is the launch?")).text.endswith("OK.")
    assert len(provider.requests) >= 2


async def test_doctor_tries_every_model_and_says_what_will_not_work(loom, settings):
    with providers.Anthropic() as main, providers.OpenRouter() as other:
        plain = {"name": "openrouter/acme/plain", "api_base": other.url}
        settings.update({"model.name": main.model, "model.api_base": main.url, "models.cheap": plain})
        checks = {check.name: check async for check in loom.doctor.checks()}
    assert (checks["model"].status, checks["model cheap"].status) == ("ok", "note")
    assert "takes no tools" in checks["model cheap"].detail
