"""How fast messages become searchable by keyword, and how fast they get their vectors."""

import asyncio
import json
import subprocess
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
import sqlcipher3
from tokenizers import Tokenizer

from loomtui.models.embedding import files
from loomtui.settings.sections.models import EmbeddingConfig
from tests.bench import corpus
from tests.bench.figures import show, timed
from tests.bench.terminal import LOOMTUI, environment
from tests.support.samples import mail, mbox

MESSAGES, MAILS, EMBEDDED = 20_000, 10_000, 500
ROUNDS = 3


def write_mailbox(path: Path, seed: int, size: int) -> Path:
    mails = (
        mail(line["text"], line["id"], From=f"{line['author'].replace(' ', '.')}@example.com", Subject=line["thread"])
        for line in islice(corpus.messages(seed), size)
    )
    path.write_bytes(mbox(*mails))
    return path


def command_rate(home: Path, path: Path) -> float:
    """Of the whole command, from launch to exit."""
    command, started = [*LOOMTUI, "ingest", path, "--no-vectors", "--json"], time.perf_counter()
    printed = subprocess.run(command, env=environment(home), capture_output=True, check=True).stdout
    return json.loads(printed)["added"] / (time.perf_counter() - started)


def bare_rate(path: Path) -> float:
    """The same lines straight into a new encrypted FTS5 table: no checks, no ids, no other index."""
    started = time.perf_counter()
    with closing(sqlcipher3.connect(path.with_suffix(".db"))) as db, path.open() as lines:
        db.execute(f"PRAGMA key = \"x'{'5a' * 32}'\"")
        db.execute("CREATE VIRTUAL TABLE words USING fts5(text, author, tokenize = 'porter unicode61')")
        while batch := list(islice(lines, 1000)):
            db.executemany("INSERT INTO words VALUES (:text, :author)", map(json.loads, batch))
            db.commit()
    return MESSAGES / (time.perf_counter() - started)


def keywords(size: int) -> None:
    rates = []
    for _ in range(ROUNDS):
        with corpus.home(size) as home:
            lines = corpus.write_messages(home / "new.jsonl", corpus.messages(seed=4), MESSAGES)
            mailbox = write_mailbox(home / "new.mbox", seed=5, size=MAILS)
            rates.append((bare_rate(lines), command_rate(home, lines), command_rate(home, mailbox)))
    bare, *ours = map(median, zip(*rates, strict=True))
    for name, rate in zip(("JSON Lines", "mbox"), ours, strict=True):
        comparison = f"{rate / bare:.2f}x bare FTS5 inserts ({bare:,.0f}/s)"
        show(f"ingest of {name} into {size:,} records", f"{rate:,.0f}/s", comparison, "2,000/s or more", rate >= 2000)


class BareModel:
    """onnxruntime on every core, in batches sorted by length, with nothing stored."""

    def __init__(self) -> None:
        found = files.find(EmbeddingConfig())
        self._session = onnxruntime.InferenceSession(found.network)
        self._tokenizer = Tokenizer.from_file(str(found.tokenizer))
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(256)

    def rate(self, texts: list[str], batch: int) -> float:
        started, texts = time.perf_counter(), sorted(texts, key=len)
        for start in range(0, len(texts), batch):
            ids = np.array([encoding.ids for encoding in self._tokenizer.encode_batch(texts[start : start + batch])])
            self._session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0})
        return len(texts) / (time.perf_counter() - started)


async def embedding(home: Path, model: BareModel) -> None:
    rates, lines = [], corpus.messages(seed=6)
    async with corpus.open_loom(home) as loom:
        await loom.memory.recall.warm()
        for number in range(ROUNDS):
            new = list(islice(lines, EMBEDDED))
            await loom.memory.intake.files([corpus.write_messages(home / f"{number}.jsonl", iter(new), EMBEDDED)])
            ours = EMBEDDED / await timed(loom.memory.vectors.fill())
            assert await loom.memory.recall.note() is None
            texts = [f"{line.get('title', '')}\n{line['text']}" for line in new]
            rates.append((ours, max(model.rate(texts, batch) for batch in (8, 32))))
    ours, bare = map(median, zip(*rates, strict=True))
    comparison = f"{ours / bare:.0%} of the bare model ({bare:.0f}/s)"
    show(f"embedding into {corpus.FULL:,} records", f"{ours:.0f}/s", comparison, "at least 80%", ours >= 0.8 * bare)


def main() -> None:
    for size in (corpus.TENTH, corpus.FULL):
        keywords(size)
    with corpus.home(corpus.FULL) as home:
        asyncio.run(embedding(home, BareModel()))
