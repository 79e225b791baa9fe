"""Every call into litellm. Only the helper process imports this module."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import litellm

litellm.suppress_debug_info = True
litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True
litellm.drop_params = True  # A provider that lacks a parameter does without it.


async def describe(model: str, api_base: str | None) -> AsyncIterator[dict[str, Any]]:
    """What litellm knows of a model, and the names under which its provider's key is usually kept."""
    bare_name, provider, _, _ = litellm.get_llm_provider(model, api_base=_aim(model, api_base))
    if provider.startswith("ollama"):  # Its server is the only one that can be asked.
        known = {}
        with suppress(Exception):
            known = await asyncio.to_thread(litellm.get_model_info, model, api_base=api_base)
    else:
        known = litellm.model_cost.get(f"{provider}/{bare_name}") or litellm.model_cost.get(bare_name, {})
    wanted = litellm.validate_environment(model)["missing_keys"]
    yield {
        "window": known.get("max_input_tokens"),
        "max_output": known.get("max_output_tokens"),
        "tools": known.get("supports_function_calling"),
        "vision": known.get("supports_vision"),
        "input_price": known.get("input_cost_per_token"),
        "output_price": known.get("output_cost_per_token"),
        "key_names": [f"{provider.upper()}_API_KEY", *(name for name in wanted if name.endswith("_API_KEY"))],
    }


async def chat(**request: Any) -> AsyncIterator[dict[str, Any]]:
    _aim(request["model"], request["api_base"])
    chunks = await litellm.acompletion(**request, stream=True, stream_options={"include_usage": True}, max_retries=0)
    try:
        async for chunk in chunks:
            yield _plain(chunk)
    finally:
        await chunks.aclose()


async def embed(**request: Any) -> AsyncIterator[dict[str, Any]]:
    _aim(request["model"], request["api_base"])
    response = await litellm.aembedding(**request, max_retries=0)
    yield {"vectors": [row["embedding"] for row in sorted(response.data, key=lambda row: row["index"])]}


def _aim(model: str, api_base: str | None) -> str | None:
    """litellm asks Ollama about a model on the side, at the default address unless the environment has another."""
    if api_base and model.startswith("ollama"):
        os.environ["OLLAMA_API_BASE"] = api_base
    return api_base


def _plain(chunk: Any) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    if usage := getattr(chunk, "usage", None):
        plain["usage"] = [usage.prompt_tokens or 0, usage.completion_tokens or 0]
    for choice in chunk.choices[:1]:
        plain["finish"] = choice.finish_reason
        plain["text"] = choice.delta.content
        plain["reasoning"] = getattr(choice.delta, "reasoning_content", None)
        plain["calls"] = [
            {"index": call.index, "id": call.id, "name": call.function.name, "arguments": call.function.arguments}
            for call in choice.delta.tool_calls or ()
        ]
    return plain


OPERATIONS: dict[str, Callable[..., AsyncIterator[dict[str, Any]]]] = {
    "describe": describe,
    "chat": chat,
    "embed": embed,
}
