"""Every call into litellm. Only the helper process imports this module."""

import os
from collections.abc import AsyncIterator, Callable
from typing import Any

import litellm

litellm.suppress_debug_info = True
litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True
litellm.drop_params = True  # A provider that lacks a parameter does without it.


async def describe(model: str, api_base: str | None) -> AsyncIterator[dict[str, Any]]:
    """What litellm knows of a model, as the fields of `Facts`."""
    bare_name, provider, _, _ = litellm.get_llm_provider(model, api_base=_aim(model, api_base))
    known = {}
    if not provider.startswith("ollama"):  # The table's few Ollama entries are guesses. The server is asked instead.
        known = litellm.model_cost.get(f"{provider}/{bare_name}") or litellm.model_cost.get(bare_name, {})
    wanted = litellm.validate_environment(model)["missing_keys"]
    yield {
        "provider": provider,
        "window": known.get("max_input_tokens"),
        "max_output": known.get("max_output_tokens"),
        "tools": known.get("supports_function_calling"),
        "vision": known.get("supports_vision"),
        "thinks": bool(known.get("supports_reasoning")) if known else None,
        "least_effort": _least_effort(provider, bare_name, known),
        "input_price": known.get("input_cost_per_token"),
        "output_price": known.get("output_cost_per_token"),
        "key_names": [f"{provider.upper()}_API_KEY", *(name for name in wanted if name.endswith("_API_KEY"))],
    }


def _least_effort(provider: str, name: str, known: dict[str, Any]) -> str | None:
    """The effort at which a model thinks least. "low" would switch thinking on where it is off or is only a switch."""
    if provider.startswith("ollama"):
        return "low" if name.startswith("gpt-oss") else "none"
    if provider == "deepseek" or "none" in known.get("reasoning_effort_levels", ()):
        return "none"
    off_unless_asked = known and "claude" in name and not known.get("supports_adaptive_thinking")
    return None if off_unless_asked or known.get("default_reasoning_effort") == "none" else "low"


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
        if isinstance(cost := getattr(usage, "cost", None), int | float):
            plain["cost"] = cost
    for choice in chunk.choices[:1]:
        plain["finish"] = choice.finish_reason
        plain["text"] = choice.delta.content
        plain["reasoning"] = getattr(choice.delta, "reasoning_content", None)
        plain["thinking_blocks"] = getattr(choice.delta, "thinking_blocks", None)
        plain["reasoning_details"] = getattr(choice.delta, "reasoning_details", None)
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
