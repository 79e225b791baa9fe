"""The models that the config names."""

from typing import TYPE_CHECKING

from loomtui.domain.errors import NotFound
from loomtui.models.endpoint import Endpoint, SecretSource
from loomtui.models.gateway import Gateway
from loomtui.models.model import Model
from loomtui.models.trial import Trial, try_out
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
        """The configured model, or the one that `name` stands for: a `[models.NAME]` table or a litellm name.

        Another model of a configured provider shares its address and key.
        """
        config = self._settings.config
        if not name:
            return self.of(config.model) if config.model else None
        if name in config.models:
            return self.named(name)
        configured = [model for model in (config.model, config.curation.model, *config.models.values()) if model]
        for model in configured:
            if model.name == name:
                return self.of(model)
        for model in configured:
            if model.name.partition("/")[0] == name.partition("/")[0]:
                shared = {key: getattr(model, key) for key in ("api_base", "key_name", "timeout", "remote")}
                return self.of(ModelConfig(name=name, **shared))
        return self.of(ModelConfig(name=name))

    def named(self, name: str) -> Model:
        """The model of the config's `[models.NAME]` table."""
        tables = self._settings.config.models
        if name not in tables:
            known = f"It has {', '.join(sorted(tables))}." if tables else "Add one, with the keys of [model]."
            raise NotFound(f"The config has no table [models.{name}]. {known}")
        return self.of(tables[name])

    def direct(self) -> Model | None:
        """`[model]`, unless that names an outside agent."""
        model = self._settings.config.model
        return self.of(model) if model and not _is_agent(model) else None

    def background(self) -> Model | None:
        """The model for curation and digests."""
        config = self._settings.config
        chosen = config.curation.model or config.model
        return self.of(chosen) if chosen and config.curation.enabled and not _is_agent(chosen) else None

    def of(self, config: ModelConfig) -> Model:
        if config not in self._models:
            self._models[config] = Model(self._endpoint(config))
        return self._models[config]

    async def test(self, config: ModelConfig, key: str | None = None) -> Trial:
        """Try a model, with `key` if that is not stored yet. Raises a `ModelError` if it does not answer at all."""
        return await try_out(Model(Endpoint(config, _Typed(key) if key else self._secrets, self._gateway)))

    async def key_name(self, config: ModelConfig) -> str:
        """The name under which this model's key is looked for first."""
        return config.key_name or (await self._endpoint(config).key_names())[0]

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
