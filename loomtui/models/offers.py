"""The models that the first-run screen offers."""

import os
from dataclasses import dataclass
from typing import Literal

import msgspec

from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line
from loomtui.models import listings
from loomtui.models.endpoint import ollama_address
from loomtui.settings.sections.models import ModelConfig

# A provider's name, the variable that holds its key, and a model to start from.
_PROVIDERS = (
    ("Anthropic", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5"),
    ("OpenAI", "OPENAI_API_KEY", "openai/gpt-5.4-mini"),
    ("Google Gemini", "GEMINI_API_KEY", "gemini/gemini-flash-latest"),
    ("Mistral", "MISTRAL_API_KEY", "mistral/mistral-medium-latest"),
    ("Groq", "GROQ_API_KEY", "groq/openai/gpt-oss-120b"),
    ("DeepSeek", "DEEPSEEK_API_KEY", "deepseek/deepseek-flash"),
    ("OpenRouter", "OPENROUTER_API_KEY", "openrouter/openrouter/auto"),
    ("xAI", "XAI_API_KEY", "xai/grok-4.5-latest"),
)
_SERVER_KEY = "MODEL_SERVER_API_KEY"  # never a provider's own name, which would send this key there too


@dataclass(frozen=True, slots=True)
class Offer:
    kind: Literal["none", "current", "provider", "ollama", "server", "other"]
    label: str
    model: str = ""
    address: str = ""

    @property
    def has_address(self) -> bool:
        return self.kind in ("ollama", "server")

    @property
    def takes_key(self) -> bool:
        return self.kind in ("server", "other")

    def config(self, model: str, address: str, *, keyed: bool) -> ModelConfig:
        """The config for what the user filled in."""
        if self.has_address and not address:
            raise BadInput("Give the server's address, such as http://localhost:8080/v1.")
        if not model:
            raise BadInput("Give a model's name.")
        prefix = {"ollama": "ollama_chat/", "server": "openai/"}.get(self.kind, "")
        fields = {"name": prefix + model}
        if self.has_address:
            fields["api_base"] = _with_scheme(address)
        if keyed and self.kind == "server":
            fields["key_name"] = _SERVER_KEY
        try:
            return msgspec.convert(fields, ModelConfig)
        except msgspec.ValidationError:
            raise BadInput(f"{address} is not an address such as http://localhost:8080/v1.") from None


def offers(current: ModelConfig | None) -> list[Offer]:
    """The likeliest first. Listing them contacts nothing."""
    found = [Offer("current", f"Keep {current.name}")] if current else []
    found += [Offer("provider", f"{name} ({key} is set)", model) for name, key, model in _PROVIDERS if os.getenv(key)]
    return [
        *found,
        Offer("none", "No model: mail is still read, and answers are cited passages"),
        Offer("ollama", "Ollama", address=ollama_address()),
        Offer("server", "An OpenAI-compatible server (llama.cpp, vLLM, LM Studio)"),
        Offer("other", "Another provider, by its litellm name and an API key"),
    ]


async def served_models(offer: Offer, address: str, key: str) -> dict[str, int | None]:
    """What the server at `address` says it has, each with its context window if it tells."""
    windows: dict[str, int | None]
    if offer.kind == "ollama":
        windows = dict.fromkeys(await listings.ollama_names(_with_scheme(address), key))
    else:
        served = await listings.served_models(_with_scheme(address), key)
        windows = {name: facts.window for name, facts in served.items()}
    return {one_line(name): window for name, window in windows.items() if "embed" not in name}


def _with_scheme(address: str) -> str:
    return (address if "://" in address else f"http://{address}").rstrip("/")
