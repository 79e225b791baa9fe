"""The models that the config names."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from loomtui.models.endpoint import Endpoint, SecretSource
from loomtui.models.gateway import Gateway
from loomtui.models.model import Model
from loomtui.models.values import AGENT_PREFIX
from loomtui.settings.sections.models import EmbeddingConfig, ModelConfig
from loomtui.settings.settings import Settings

if TYPE_CHECKING:
    from loomtui.models.embedding.embedder import Embedder


class _Typed:
    """A key that the user has just typed."""

    def __init__(self, key: str) -> None:
        self._key = key

    async def get(self, name: str) -> str:
        return self._key


class Models:
    """Follows the config as it changes. Nothing here loads litellm or an embedding model before it is used."""

    def __init__(self, settings: Settings, secrets: SecretSource, gateway: Gateway) -> None:
        self._settings = settings
        self._secrets = secrets
        self._gateway = gateway
        self._models: dict[ModelConfig, Model] = {}
        self._embedder: tuple[EmbeddingConfig, Embedder | None] | None = None

    def chat(self, name: str | None = None) -> Model | None:
        """The configured model, or the named one. Another model of the same provider shares its address and key."""
        config = self._settings.config
        if not name:
            return self.of(config.model) if config.model else None
        configured = [model for model in (config.model, config.curation.model) if model]
        for model in configured:
            if model.name == name:
                return self.of(model)
        for model in configured:
            if model.name.partition("/")[0] == name.partition("/")[0]:
                return self.of(replace(model, name=name, context_window=None, tools=None, vision=None))
        return self.of(ModelConfig(name=name))

    def background(self) -> Model | None:
        """The model for curation and digests."""
        config = self._settings.config
        chosen = config.curation.model or config.model
        return self.of(chosen) if chosen and config.curation.enabled and not _is_agent(chosen) else None

    def of(self, config: ModelConfig) -> Model:
        if config not in self._models:
            self._models[config] = Model(self._endpoint(config))
        return self._models[config]

    async def test(self, config: ModelConfig, key: str | None = None) -> None:
        """One tiny request, with `key` if that is not stored yet. Raises a `ModelError` that says what is wrong."""
        model = Model(Endpoint(config, _Typed(key) if key else self._secrets, self._gateway))
        await model.complete([{"role": "user", "content": "Say OK."}], max_tokens=16)

    async def key_name(self, config: ModelConfig) -> str:
        """The name under which this model's key is looked for first."""
        return config.key_name or str((await self._endpoint(config).facts())["key_names"][0])

    def warm(self) -> None:
        """Start loading litellm, if a model will need it."""
        if (model := self._settings.config.model) and not _is_agent(model):
            self._gateway.warm()

    @property
    def embedder(self) -> "Embedder | None":
        """None when the config asks for keywords only."""
        config = self._settings.config.embedding
        if self._embedder is None or self._embedder[0] != config:
            from loomtui.models.embedding.choice import choose

            self._embedder = config, choose(config, self._endpoint)
        return self._embedder[1]

    def _endpoint(self, config: ModelConfig) -> Endpoint:
        return Endpoint(config, self._secrets, self._gateway)


def _is_agent(config: ModelConfig) -> bool:
    return config.name.startswith(AGENT_PREFIX)
