"""Each text's vector from the default embedding model, kept between runs."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from loomtui.memory.reading.features import without_asides
from loomtui.models.embedding.files import ModelFiles
from loomtui.models.embedding.local import LocalEmbedder
from loomtui.settings.sections.models import EmbeddingConfig

CACHE = Path(__file__).with_name(".vectors.npz")


def model_files() -> ModelFiles:
    asyncio.run((embedder := LocalEmbedder(EmbeddingConfig())).fetch())
    return embedder.default_files()


def embed(texts: Iterable[str]) -> dict[str, np.ndarray]:
    known = {}
    if CACHE.exists():
        with np.load(CACHE) as cached:
            known = dict(zip(cached["texts"].tolist(), cached["vectors"], strict=True))
    if missing := sorted(set(texts) - set(known)):
        known |= zip(missing, asyncio.run(_embed(missing)), strict=True)
        np.savez(CACHE, texts=np.array(list(known)), vectors=np.stack(list(known.values())))
    return known


async def _embed(texts: list[str]) -> np.ndarray:
    return await LocalEmbedder(EmbeddingConfig()).passages([without_asides(text) for text in texts])
