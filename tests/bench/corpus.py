"""The encrypted stores that the benchmarks share, made through the real ingest path and kept under `.bench/`.

Embeddings are kept apart, as floats, so a store is quickly made again when a migration changes.
"""

import asyncio
import hashlib
import json
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from loomtui.domain.cards import Proposal
from loomtui.domain.claims import Kind, Quote, Statement
from loomtui.domain.records import Voice
from loomtui.loom import Loom
from loomtui.memory import stating
from loomtui.models.embedding import files
from loomtui.models.embedding.local import LocalEmbedder
from loomtui.settings.paths import Paths
from loomtui.settings.sections.models import EmbeddingConfig
from loomtui.settings.settings import Settings
from loomtui.store import digests, records
from tests.bench.prose import Writer

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".bench"
MILLION, FULL, TENTH = 1_000_000, 100_000, 10_000
RECORDS_A_CLAIM = 20
CARDS = 30  # beside those that the disputes make
CONFIG = '[me]\nname = "Sam"\naddresses = ["sam@example.com"]\ntimezone = "UTC"\n'
_START = datetime(2023, 1, 2, tzinfo=UTC)
_FILE_RECORDS = 5000
_NEW_CLAIMS = 50
_KINDS = {Kind.NOTE: 300, Kind.DECISION: 200, Kind.PREFERENCE: 150, Kind.PERSON: 150, Kind.EVENT: 100, Kind.RISK: 50}


@cache
def vocabulary() -> list[str]:
    """About 20,000 English words, commonest first: the whole words that the embedding model's tokenizer lists."""
    config = EmbeddingConfig()
    asyncio.run(LocalEmbedder(config).fetch())
    tokens = json.loads(files.find(config).tokenizer.read_bytes())["model"]["vocab"]
    return [word for word in sorted(tokens, key=tokens.get) if len(word) > 3 and word.isascii() and word.isalpha()]


def messages(seed: int, seconds_apart: int = 900) -> Iterator[dict[str, str]]:
    """Endless threads. One in eight is of long messages with a subject, as mail is."""
    writer, time = Writer(seed, vocabulary()), _START
    chance = writer.chance
    for thread in count():
        subject, long = writer.subject(), chance.random() < 1 / 8
        for number in range(chance.randint(1, 9) if long else int(chance.expovariate(1 / 16)) + 1):
            time += timedelta(seconds=int(chance.expovariate(1 / seconds_apart)) + 1)
            yield {
                "id": f"{seed}-{thread}-{number}",
                "thread": f"{subject.title} {seed}-{thread}",
                "author": chance.choice(subject.people),
                "time": time.isoformat(),
                "text": writer.text(subject, chance.randint(5, 16) if long else chance.choice((1, 1, 1, 2))),
            } | ({"title": subject.title} if long else {})


def write_messages(path: Path, lines: Iterator[dict[str, str]], size: int) -> Path:
    path.write_text("".join(json.dumps(line) + "\n" for line in islice(lines, size)))
    return path


@contextmanager
def home(size: int) -> Iterator[Path]:
    """A throwaway copy of the store with `size` records, so that no benchmark changes what the next one finds."""
    with tempfile.TemporaryDirectory(prefix="loomtui-bench-") as folder:
        yield Path(shutil.copytree(_built(size), Path(folder) / "home"))


def open_loom(folder: Path):
    return Loom.open(Settings(Paths.under(folder)))


@contextmanager
def cached_embeddings() -> Iterator[None]:
    """Within this, the local embedder runs its model only on texts that it has never seen."""
    embed = LocalEmbedder._embed

    async def embed_once(embedder, texts):
        keys = [hashlib.blake2b(f"{embedder.identity}\n{text}".encode(), digest_size=16).digest() for text in texts]
        found = dict(kept.execute(f"SELECT * FROM floats WHERE key IN ({','.join('?' * len(keys))})", keys))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
            found |= zip(new, map(np.ndarray.tobytes, await embed(embedder, list(new.values()))), strict=True)
            with kept:
                kept.executemany("INSERT OR IGNORE INTO floats VALUES (?, ?)", ((key, found[key]) for key in new))
        return np.stack([np.frombuffer(found[key], np.float32) for key in keys])

    CACHE.mkdir(exist_ok=True)
    with closing(sqlite3.connect(CACHE / "embeddings.db", timeout=60)) as kept:
        kept.execute("CREATE TABLE IF NOT EXISTS floats (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        with patch.object(LocalEmbedder, "_embed", embed_once):
            yield


@contextmanager
def random_embeddings() -> Iterator[None]:
    """For a store that would take the model an hour. Searching it costs the same, but finds little by meaning."""
    chance = np.random.default_rng(0)

    async def embed(_, texts):
        return chance.standard_normal((len(texts), 384), dtype=np.float32)

    with patch.object(LocalEmbedder, "_embed", embed):
        yield


def _built(size: int) -> Path:
    recipe = [*sorted((ROOT / "loomtui/store/migrations").glob("*.sql")), Path(__file__).with_name("prose.py")]
    folder = CACHE / f"store-{size}-{hashlib.sha256(b''.join(map(Path.read_bytes, recipe))).hexdigest()[:12]}"
    if not folder.exists():
        print(f"Building a store of {size:,} records, once.", file=sys.stderr)
        vocabulary()
        embeddings = random_embeddings() if size > FULL else cached_embeddings()
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work, embeddings:
            asyncio.run(_build(Path(work), size))
            for stale in CACHE.glob(f"store-{size}-*"):
                shutil.rmtree(stale)
            (Path(work) / "home").rename(folder)
    return folder


async def _build(work: Path, size: int) -> None:
    (work / "home").mkdir()
    (work / "home/config.toml").write_text(CONFIG)
    lines = messages(seed=1, seconds_apart=90 if size > FULL else 900)  # three years either way
    paths = [write_messages(work / f"talk-{n:02}.jsonl", lines, _FILE_RECORDS) for n in range(size // _FILE_RECORDS)]
    async with open_loom(work / "home") as loom:
        assert (await loom.memory.intake.files(paths)).added == size
        await loom.store.write(_state_claims, size)
        await loom.store.write(_pass_over_backlog, size)
        await loom.store.write(_age_claims)
        await loom.memory.digests.run(limit=None)
        await loom.memory.vectors.fill()
        for proposal in _proposals(CARDS if size else 0):
            await loom.cards.propose(proposal)
        assert not (await loom.loop.tick()).problems
        if size and (note := await loom.memory.recall.note()):
            raise SystemExit(note)


def _pass_over_backlog(db, size: int) -> None:
    """So that the app comes to rest. Reading it all would take hours, and so would the digests of a million."""
    db.run("DELETE FROM unread")
    while size > FULL and digests.has_arrivals(db):
        digests.take_arrivals(db, FULL)


def _age_claims(db) -> None:
    """As in a store that grew over years, only the latest claims are news."""
    old = "claim <= (SELECT max(id) FROM claims) - ?"
    db.run(f"UPDATE claim_events SET time = time - 30 * 86400 WHERE {old}", _NEW_CLAIMS)


def _proposals(number: int) -> Iterator[Proposal]:
    writer = Writer(3, vocabulary())
    for at in range(number):
        subject = writer.subject()
        evidence = tuple(f"r{at * 100 + offset}" for offset in (1, 2, 3))
        yield Proposal(title=writer.sentence(subject), why=writer.text(subject, 2), evidence=evidence)


def _state_claims(db, size: int) -> None:
    """A fifth quote someone else. Some share a topic, so hundreds are superseded and a few are disputed."""
    chance = Writer(2, vocabulary()).chance
    for number in range(size // RECORDS_A_CLAIM):
        record = records.get(db, f"r{number * RECORDS_A_CLAIM + 1}")
        text = " ".join(record.text.split()[:24])
        kind = chance.choices(list(_KINDS), list(_KINDS.values()))[0]
        if number < 60:
            kind = Kind.GOAL if number < 3 else Kind.CONSTRAINT if number < 10 else Kind.TASK
        own = number < 60 or kind is Kind.DECISION or chance.random() < 0.8
        on_topic = number > 60 and chance.random() < (0.2 if own else 0.03)
        statement = Statement(
            text=text,
            kind=kind,
            voice=Voice.USER if own else Voice.OUTSIDE,
            author="Sam" if own else record.author,
            about=f"topic/{chance.randrange(number // 8)}" if on_topic else None,
            valid_from=record.time,
            sources=() if own else (Quote(record.id, text),),
            people=(record.author,),
        )
        stating.state(db, statement)
