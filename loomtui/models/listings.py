"""Asks a server about its own models. It knows them better than litellm's table, which is as old as its release."""

from contextlib import suppress
from typing import Any

from loomtui.models.errors import ModelError
from loomtui.models.facts import Facts

OPENROUTER = "https://openrouter.ai/api/v1"

_SECONDS = 5
_SMALLEST_WINDOW = 1024
_ODD_SHAPE = (KeyError, TypeError, AttributeError, ValueError)


class Unreachable(ModelError):
    """The server did not answer at all."""


async def ollama_names(address: str, key: str | None) -> list[str]:
    url = f"{address}/api/tags"
    listing = await _fetch(url, key)
    try:
        return [str(model["name"]) for model in listing["models"]]
    except _ODD_SHAPE:
        raise _no_list(url) from None


async def ollama_facts(address: str, key: str | None, name: str) -> Facts:
    """Current models have no chat template to inspect, so only `capabilities` tells what they can do."""
    url = f"{address}/api/show"
    shown = await _fetch(url, key, {"model": name})
    try:
        details = shown.get("model_info") or {}
        windows = [value for field, value in details.items() if field.partition(".")[2] == "context_length"]
        window = _window(windows[0]) if windows else None
        if "capabilities" not in shown:  # a server from before 0.6.4
            return Facts(window=window)
        able = shown["capabilities"]
        return Facts(window=window, tools="tools" in able, vision="vision" in able, thinks="thinking" in able)
    except _ODD_SHAPE:
        raise _no_list(url) from None


async def served_models(address: str, key: str | None) -> dict[str, Facts]:
    """The models of an OpenAI-compatible server, with whatever it adds to OpenAI's bare list."""
    url = f"{address}/models"
    listing = await _fetch(url, key)
    try:
        models = {str(model["id"]): _listed(model) for model in listing["data"]}
    except _ODD_SHAPE:
        raise _no_list(url) from None
    if address.endswith("/v1") and not any(facts.window for facts in models.values()):
        with suppress(ModelError, *_ODD_SHAPE):  # Any other server has no such list.
            models |= _lm_studio(await _fetch(f"{address.removesuffix('/v1')}/api/v1/models", key))
    return models


def _listed(model: dict[str, Any]) -> Facts:
    """The window as llama.cpp, vLLM and OpenRouter name it, and the rest as OpenRouter does."""
    window = (model.get("meta") or {}).get("n_ctx") or model.get("max_model_len") or model.get("context_length")
    if "supported_parameters" not in model:
        return Facts(window=_window(window))
    parameters, prices = model["supported_parameters"] or (), model.get("pricing") or {}
    return Facts(
        window=_window(window),
        max_output=_window((model.get("top_provider") or {}).get("max_completion_tokens")),
        tools="tools" in parameters if parameters else None,
        thinks="reasoning" in parameters if parameters else None,
        vision="image" in (model.get("architecture") or {}).get("input_modalities", ()),
        input_price=_price(prices.get("prompt")),
        output_price=_price(prices.get("completion")),
    )


def _lm_studio(listing: dict[str, Any]) -> dict[str, Facts]:
    """Only a loaded model has a window. `max_context_length` is what it could be loaded with, and is far larger."""
    models = {}
    for model in listing["models"]:
        able = model.get("capabilities") or {}
        for instance in model["loaded_instances"]:
            facts = Facts(window=_window(instance["config"].get("context_length")), vision=able.get("vision"))
            models[instance["id"]] = facts
            models.setdefault(model["key"], facts)
    return models


def _window(tokens: object) -> int | None:
    return tokens if isinstance(tokens, int) and tokens >= _SMALLEST_WINDOW else None


def _price(text: str | None) -> float | None:
    """OpenRouter gives -1 for a router, whose price depends on the model that it picks."""
    return float(text) if text is not None and float(text) >= 0 else None


async def _fetch(url: str, key: str | None, body: dict[str, str] | None = None) -> Any:
    import httpx

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        async with httpx.AsyncClient(timeout=_SECONDS) as client:
            response = await client.request("POST" if body else "GET", url, json=body, headers=headers)
        return response.raise_for_status().json()
    except httpx.HTTPStatusError as error:
        raise ModelError(f"{url} answered {error.response.status_code}. Check the address and the key.") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise Unreachable(f"Nothing answers at {url}. Check that the server is running.") from None
    except ValueError:
        raise _no_list(url) from None


def _no_list(url: str) -> ModelError:
    return ModelError(f"{url} gave no list of models. Type the model's name.")
