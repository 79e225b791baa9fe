"""Embeddings from an ONNX file, on this machine's CPU."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.text import one_line, storable
from loomtui.models.embedding import files
from loomtui.models.embedding.embedder import Embedder, Matrix
from loomtui.models.errors import EmbedderUnavailable
from loomtui.settings.sections.models import EmbeddingConfig

if TYPE_CHECKING:
    from onnxruntime import SessionOptions

T = TypeVar("T")

_MAX_TOKENS = 256
_LAST_LATIN = "\u024f"
_RETRY_SECONDS = 300
_LOADING = threading.Lock()


def session_options() -> "SessionOptions":
    """How every network is run: on one thread, with no telemetry, and with no log lines to spoil the screen."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return options


class LocalEmbedder(Embedder):
    def __init__(self, config: EmbeddingConfig) -> None:
        super().__init__(config)
        self._files: files.ModelFiles | None = None
        self._fetching = asyncio.Lock()
        self._failure: tuple[float, EmbedderUnavailable] | None = None

    async def fetch(self, report: Report = unreported) -> None:
        async with self._fetching:
            if self._found():
                return
            if self._failure and time.monotonic() - self._failure[0] < _RETRY_SECONDS:
                raise self._failure[1]
            loop = asyncio.get_running_loop()

            def relay(progress: Progress) -> None:
                loop.call_soon_threadsafe(report, progress)

            try:
                await asyncio.to_thread(files.download, self.config, relay)
            except EmbedderUnavailable as error:
                self._failure = time.monotonic(), error
                raise

    def _found(self) -> files.ModelFiles | None:
        self._files = self._files or files.find(self.config)
        return self._files

    def default_files(self) -> files.ModelFiles | None:
        return self._found() if self.identity == EmbeddingConfig().name else None

    async def reads(self, text: str) -> bool:
        letters = [letter for letter in text if letter.isalpha()]
        if 2 * sum(letter > _LAST_LATIN for letter in letters) <= len(letters):
            return True
        return await asyncio.to_thread(self._with_network, lambda network: network.multilingual)

    async def _embed(self, texts: list[str]) -> Matrix:
        first_token = self.config.pooling == "first"
        return await asyncio.to_thread(self._with_network, lambda network: network.embed(texts, first_token))

    def _with_network(self, work: "Callable[[_Network], T]") -> T:
        if not (found := self._found()):
            raise self._failure[1] if self._failure else files.absent(self.config)
        try:
            with _LOADING:
                network = _load(found)
            return work(network)
        except Exception as error:  # Neither onnxruntime nor tokenizers has a narrower class.
            reason = one_line(str(error), 120)
            raise EmbedderUnavailable(f"The embedding model at {found.network} does not run: {reason}") from None


class _Network:
    """Runs one text at a time, several at once.

    On a CPU that is as fast as padded batches and takes far less memory. It also makes a vector depend on its
    own text alone, which is not so in a batch of a dynamically quantised model.
    """

    def __init__(self, found: files.ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(found.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # An English vocabulary has no tokens for these, though it has one for each Greek or Cyrillic letter.
        self.multilingual = "[UNK]" not in self._tokenizer.encode("预算").tokens
        options = session_options()
        self._session = onnxruntime.InferenceSession(str(found.network), options, providers=["CPUExecutionProvider"])
        self._inputs = {given.name for given in self._session.get_inputs()}
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "embed")

    def embed(self, texts: list[str], first_token: bool) -> Matrix:
        import numpy as np

        # A query must not queue behind an ingest.
        each = self._threads.map if len(texts) > 1 else map
        return np.stack(list(each(lambda text: self._embed_one(text, first_token), texts)))

    def _embed_one(self, text: str, first_token: bool) -> Matrix:
        import numpy as np

        ids = np.array([self._tokenizer.encode(storable(text[: _MAX_TOKENS * 16])).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        pooled: Matrix = output if output.ndim == 1 else output[0] if first_token else output.mean(axis=0)
        return pooled.astype(np.float32)


@lru_cache(maxsize=1)
def _load(found: files.ModelFiles) -> _Network:
    return _Network(found)
