"""The embedding model's network, adapted to say what each sentence does in its mail.

`weights/network.onnx` holds only what training added. It points into the embedding model's own file for the rest, so it
fits that one file and no other. Training shares `windows`, so a change to it needs `make train`.
"""

import ctypes
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from loomtui.domain.text import storable
from loomtui.memory.reading import classifier, features
from loomtui.memory.reading.classifier import Vector
from loomtui.models.embedding.files import ModelFiles
from loomtui.models.embedding.local import session_options

if TYPE_CHECKING:
    from tokenizers import Tokenizer

GRAPH = classifier.FOLDER / "network.onnx"
BASE = "embedding"  # what the graph calls the embedding model's file
BASE_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
HEADS = (*classifier.SENTENCE_HEADS, *classifier.MAIL_HEADS)
SENTENCE_COLUMNS, MAIL_COLUMNS = slice(len(classifier.SENTENCE_HEADS)), slice(len(classifier.SENTENCE_HEADS), None)

_START, _BREAK = 101, 102  # the tokens [CLS] and [SEP]
_SUBJECT, _SENTENCE, _WINDOW = 32, 96, 224  # the most tokens of each
_MOST_WINDOWS = 6


@dataclass(frozen=True, slots=True)
class Window:
    """As many sentences as are read at once, after their subject."""

    tokens: list[int]
    sentences: list[slice]


@dataclass(frozen=True, slots=True)
class Heard:
    sentences: list[Vector]  # The end of a very long text is left out.
    whole: Vector


@cache
def fits(files: ModelFiles) -> bool:
    """Whether this is the embedding model that it was trained on."""
    with files.network.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == BASE_SHA256


def hand_back_memory() -> None:
    """glibc would otherwise keep what a network and its work took, for as long as the app is open."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def tokenizer_of(files: ModelFiles) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(files.tokenizer))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def windows(tokenizer: "Tokenizer", subject: str, sentences: Sequence[str]) -> list[Window]:
    def tokens(text: str, limit: int) -> list[int]:
        plain = storable(features.without_links(text[: limit * 16]))
        return list(tokenizer.encode(plain, add_special_tokens=False).ids[:limit])

    opening = [_START, *tokens(subject, _SUBJECT), _BREAK]
    found = [Window(list(opening), [])]
    for sentence in sentences:
        added = [*tokens(sentence, _SENTENCE), _BREAK]
        if len(found[-1].tokens) + len(added) > _WINDOW:
            if len(found) == _MOST_WINDOWS:
                break
            found.append(Window(list(opening), []))
        last = found[-1]
        last.sentences.append(slice(len(last.tokens), len(last.tokens) + len(added)))
        last.tokens.extend(added)
    return found


class Network:
    """Reading blocks, and may be done in several threads at once."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime

        options = session_options()
        base = np.memmap(files.network, mode="r")
        options.add_external_initializers_from_files_in_memory([BASE], [base], [len(base)])
        self._session = onnxruntime.InferenceSession(GRAPH.read_bytes(), options, providers=["CPUExecutionProvider"])
        self._tokenizer = tokenizer_of(files)

    def read(self, subject: str, sentences: Sequence[str]) -> Heard:
        cut = windows(self._tokenizer, subject, sentences)
        scores = [self._run(window) for window in cut]
        each = [rows[span].mean(axis=0) for window, rows in zip(cut, scores, strict=True) for span in window.sentences]
        return Heard([row[SENTENCE_COLUMNS] for row in each], scores[0].mean(axis=0)[MAIL_COLUMNS])

    def _run(self, window: Window) -> Vector:
        """A row for each token, and a column for each head."""
        given = {"tokens": window.tokens, "places": range(len(window.tokens))}
        feed = {name: np.array(numbers, dtype=np.int64) for name, numbers in given.items()}
        scores: Vector = self._session.run(None, feed)[0]
        return scores
