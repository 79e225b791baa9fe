"""The real embedding model, for the tests that are about meaning."""

import pytest

from loomtui.models.errors import EmbedderUnavailable


async def use_local_model(loom):
    loom.settings.update({"embedding": None})
    try:
        await loom.models.embedder.fetch()
    except EmbedderUnavailable as error:
        pytest.skip(str(error))
