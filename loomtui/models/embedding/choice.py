"""Which kind of embedder a config means."""

from collections.abc import Callable

from loomtui.models.embedding.embedder import Embedder
from loomtui.models.embedding.files import is_folder
from loomtui.models.embedding.local import LocalEmbedder
from loomtui.models.embedding.served import ServedEmbedder
from loomtui.models.endpoint import Endpoint
from loomtui.settings.sections.models import EmbeddingConfig, ModelConfig

# `owner/model` is a Hugging Face name unless the owner is one of these. `runtime` settles any other case.
_PROVIDERS = {"azure", "bedrock", "cohere", "gemini", "jina_ai", "mistral", "ollama", "openai", "vertex_ai", "voyage"}


def choose(config: EmbeddingConfig, endpoint: Callable[[ModelConfig], Endpoint]) -> Embedder | None:
    if config.name.lower() == "none":
        return None
    if (config.runtime or _likely_runtime(config)) == "onnx":
        return LocalEmbedder(config)
    served = ModelConfig(
        name=config.name, api_base=config.api_base, key_name=config.key_name, remote=config.remote, timeout=60
    )
    return ServedEmbedder(config, endpoint(served))


def _likely_runtime(config: EmbeddingConfig) -> str:
    owner, *rest = config.name.split("/")
    served = config.api_base or owner in _PROVIDERS or len(rest) != 1
    return "litellm" if served and not is_folder(config.name) else "onnx"
