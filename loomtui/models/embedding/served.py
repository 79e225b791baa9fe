"""Embeddings from any model that litellm reaches."""

from loomtui.models.embedding.embedder import Embedder, Matrix
from loomtui.models.endpoint import Endpoint
from loomtui.models.errors import EmbedderUnavailable, ModelError
from loomtui.settings.sections.models import EmbeddingConfig

_BATCH = 64


class ServedEmbedder(Embedder):
    def __init__(self, config: EmbeddingConfig, endpoint: Endpoint) -> None:
        super().__init__(config)
        self.remote = endpoint.remote
        self._endpoint = endpoint

    async def _embed(self, texts: list[str]) -> Matrix:
        import numpy as np

        rows: list[list[float]] = []
        try:
            for start in range(0, len(texts), _BATCH):
                async for answer in self._endpoint.request("embed", {"input": texts[start : start + _BATCH]}):
                    rows += answer["vectors"]
            matrix = np.array(rows, dtype=np.float32)
        except ModelError as error:
            raise EmbedderUnavailable(str(error)) from None
        except (TypeError, ValueError):
            matrix = np.empty(0, dtype=np.float32)
        if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
            raise EmbedderUnavailable(f"{self.config.name} did not answer with one vector for each text.")
        return matrix
