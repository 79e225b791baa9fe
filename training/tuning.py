"""Trains the network's additions and its heads."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from tokenizers import Tokenizer
from torch.nn import functional

from loomtui.memory.reading import classifier, network
from loomtui.memory.reading.network import Window
from loomtui.models.embedding.files import ModelFiles
from training import export, passages
from training.encoder import Base, Encoder
from training.passages import Passage
from training.targets import Example

_PASSES, _RATE, _WARMING = 6, 2.5e-3, 0.03
_GENTLY = 0.05  # The model's own biases and norms learn at this share of the rate. At the full rate it learns nothing.
_BATCH_TOKENS, _LENGTH_STEP = 1280, 8
_YES_WEIGHT = 2.0  # Most heads are seldom answered yes.
_MAIL_WEIGHT = 0.7  # beside one head of one sentence


@dataclass(frozen=True)
class _Answer:
    tokens: slice
    targets: dict[int, tuple[bool, float]]  # by column, each with its weight


@dataclass(frozen=True)
class _Item:
    window: Window
    answers: list[_Answer]


def train(files: ModelFiles, requests: list[tuple[str, bool]]) -> None:
    torch.manual_seed(0)
    chooser, base, tokenizer = random.Random(0), Base(files.network), network.tokenizer_of(files)
    encoder = Encoder(base)
    added, own = [], []
    for name, parameter in encoder.named_parameters():
        (own if name.endswith(("bias", "norm.weight")) else added).append(parameter)
    optimiser = torch.optim.AdamW([{"params": added}, {"params": own}], betas=(0.9, 0.98), fused=True)
    for number in range(_PASSES):
        started, total = time.monotonic(), 0.0
        shown = passages.one_pass(requests, chooser)
        batches = _batches([item for one in shown for item in _items(one, tokenizer)], chooser)
        for step, batch in enumerate(batches, 1):
            done = (number + step / len(batches)) / _PASSES
            for group, share in zip(optimiser.param_groups, (1.0, _GENTLY), strict=True):
                group["lr"] = share * _RATE * min(done / _WARMING, (1 - done) / (1 - _WARMING))
            optimiser.zero_grad()
            (loss := _loss(encoder, batch)).backward()
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
            optimiser.step()
            total += loss.item()
        print(f"  pass {number + 1}: loss {total / len(batches):.3f}, {time.monotonic() - started:.0f} s", flush=True)
    export.write(encoder, base)


def _items(passage: Passage, tokenizer: Tokenizer) -> Iterator[_Item]:
    sentences = iter(passage.sentences)
    for number, window in enumerate(network.windows(tokenizer, passage.subject, passage.texts)):
        answers = [_Answer(span, _targets(next(sentences), classifier.SENTENCE_HEADS, 0)) for span in window.sentences]
        if passage.whole and number == 0:
            targets = _targets(passage.whole, classifier.MAIL_HEADS, network.MAIL_COLUMNS.start, _MAIL_WEIGHT)
            answers.append(_Answer(slice(0, len(window.tokens)), targets))
        yield _Item(window, answers)


def _targets(
    example: Example, heads: tuple[str, ...], first: int, weight: float = 1.0
) -> dict[int, tuple[bool, float]]:
    return {
        first + heads.index(head): (yes, weight * example.weights.get(head, 1.0))
        for head, yes in example.targets.items()
    }


def _padded(item: _Item) -> int:
    return -(-len(item.window.tokens) // _LENGTH_STEP) * _LENGTH_STEP


def _batches(items: list[_Item], chooser: random.Random) -> list[list[_Item]]:
    """Each holds passages of about one length, so that little is spent on padding."""
    chooser.shuffle(items)
    by_length = defaultdict(list)
    for item in items:
        by_length[_padded(item)].append(item)
    found = []
    for length, alike in by_length.items():
        size = _BATCH_TOKENS // length
        found += [alike[start : start + size] for start in range(0, len(alike), size)]
    chooser.shuffle(found)
    return found


def _loss(encoder: Encoder, batch: list[_Item]) -> torch.Tensor:
    answers = [(row, answer) for row, item in enumerate(batch) for answer in item.answers]
    tokens = torch.zeros(len(batch), _padded(batch[0]), dtype=torch.int64)
    pooling = torch.zeros(len(answers), *tokens.shape)
    for row, item in enumerate(batch):
        tokens[row, : len(item.window.tokens)] = torch.tensor(item.window.tokens)
    for at, (row, answer) in enumerate(answers):
        pooling[at, row, answer.tokens] = 1 / (answer.tokens.stop - answer.tokens.start)
    columns = range(len(network.HEADS))
    table = [[answer.targets.get(column, (False, 0.0)) for column in columns] for _, answer in answers]
    wanted, weights = torch.tensor(table, dtype=torch.float32).unbind(dim=-1)
    scores = encoder(tokens, pooling.flatten(1))
    losses = functional.binary_cross_entropy_with_logits(
        scores, wanted, weights, reduction="sum", pos_weight=torch.tensor(_YES_WEIGHT)
    )
    return losses / 64
