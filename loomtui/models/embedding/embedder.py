"""What recall needs from an embedding model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from loomtui.domain.progress import Report, unreported
from loomtui.models.embedding.files import ModelFiles
from loomtui.settings.sections.models import EmbeddingConfig

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Matrix: TypeAlias = "NDArray[np.float32]"


class Embedder(ABC):
    """Every method raises `EmbedderUnavailable` when the model cannot be had."""

    remote = False

    def __init__(self, config: EmbeddingConfig) -> None:
        self.config = config

    @property
    def identity(self) -> str:
        """Differs between any two embedders whose vectors must not be compared."""
        config = self.config
        parts = (
            config.name,
            config.api_base,
            config.file,
            config.passage_prefix,
            config.pooling == "first" and "first",
        )
        return " ".join(part for part in parts if part)

    async def fetch(self, report: Report = unreported) -> None:  # noqa: B027
        """Download the model if that is needed. Nothing else downloads, so a search never waits for it."""

    def default_files(self) -> ModelFiles | None:
        """The model's files, if it is the default one, used in the default way, and has been downloaded."""
        return None

    async def reads(self, text: str) -> bool:
        """Whether the model knows the script that `text` is written in. If not, its vector would mislead."""
        return True

    async def passages(self, texts: Sequence[str]) -> Matrix:
        """One row of unit length for each text."""
        return _unit(await self._embed([self.config.passage_prefix + text for text in texts]))

    async def queries(self, texts: Sequence[str]) -> Matrix:
        return _unit(await self._embed([self.config.query_prefix + text for text in texts]))

    @abstractmethod
    async def _embed(self, texts: list[str]) -> Matrix: ...


def _unit(rows: Matrix) -> Matrix:
    rows /= ((rows * rows).sum(axis=1, keepdims=True) ** 0.5).clip(min=1e-12)
    return rows
