"""`[model]`, `[embedding]` and `[curation]`."""

from loomtui.settings.sections.base import Section


class ModelConfig(Section, frozen=True):
    name: str
    api_base: str | None = None
    context_window: int | None = None


class EmbeddingConfig(Section, frozen=True):
    name: str = "Xenova/all-MiniLM-L6-v2"  # or "none", for keywords only


class CurationConfig(Section, frozen=True):
    enabled: bool = True
