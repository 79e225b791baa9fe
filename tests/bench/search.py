"""Search and embedding at 100,000 encrypted records, each beside its baseline.

The store is built once, which takes some minutes, and kept in the user's cache folder.
"""

import asyncio
import os
import random
import re
import subprocess
import sys
import sysconfig
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean, median, quantiles
from unittest.mock import patch

import numpy as np
import platformdirs
import psutil

from loomtui.domain.records import Entry
from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings

RECORDS = int(os.environ.get("BENCH_RECORDS", 100_000))
AUTHORS = ["Ana Silva", "Ben Okafor", "Chen Wei", "Dana Roth", "Emil Berg", "Farah Aziz", "Goran Ilic", "Hana Sato"]


def sentences() -> list[str]:
    """Varied English that every machine has: the docstrings of Python and of the installed packages."""
    found: dict[str, None] = {}
    for folder in ("stdlib", "purelib"):
        for path in sorted(Path(sysconfig.get_path(folder)).rglob("*.py")):
            for docstring in re.findall(r'"""(.*?)"""', path.read_text(errors="replace"), re.DOTALL):
                found |= dict.fromkeys(re.findall(r"[A-Z][a-z]* [a-z][\w ,'-]{25,110}\.", " ".join(docstring.split())))
            if len(found) > RECORDS:
                break
    return list(found)


def entries(pool: list[str]) -> list[Entry]:
    chance, start = random.Random(1), datetime(2024, 1, 1, tzinfo=UTC)
    return [
        Entry(
            text=pool[n] if n < len(pool) else " ".join(chance.sample(pool, 2)),
            source_id=str(n),
            thread=f"thread {n // 20}",
            author=chance.choice(AUTHORS),
            time=start + timedelta(minutes=10 * n),
        )
        for n in range(RECORDS)
    ]


def queries(texts: list[str]) -> list[str]:
    chance = random.Random(2)
    forms = ("{}", "{}", "what do we know about {}", "what did Dana say about {}", "{} in March")
    return [chance.choice(forms).format(" ".join(text.split()[1:7])) for text in chance.sample(texts, 100)]


async def build(loom: Loom) -> None:
    if not await loom.store.read(lambda db: db.value("SELECT count(*) FROM records") >= RECORDS):
        made = entries(sentences())
        for start in range(0, len(made), 2000):
            await loom.memory.intake.add("sample", made[start : start + 2000])
    await loom.memory.vectors.fill()
    if note := await loom.memory.recall.note():
        raise SystemExit(note)


async def timed(work) -> float:
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


def float_scan(db) -> float:
    """The baseline: the same vectors as floats in a `vec0` table of the same file, which is rolled back."""
    db.run("BEGIN")
    db.run("CREATE VIRTUAL TABLE floats USING vec0(vector float[384] distance_metric=cosine)")
    for item, vector in db.stream("SELECT item, vector FROM vectors"):
        floats = np.frombuffer(vector, np.int8).astype(np.float32).tobytes()
        db.run("INSERT INTO floats (rowid, vector) VALUES (?, ?)", item, floats)
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        db.rows("SELECT rowid FROM floats WHERE vector MATCH ? AND k = 10", floats)
        seconds.append(time.perf_counter() - started)
    db.connection.rollback()
    return median(seconds)


async def share_of_exact(loom: Loom, asked: list[str]) -> float:
    """Against the same ranking with every item's exact cosine."""
    from loomtui.memory.recall.catalog import Catalog

    found = [{hit.id for hit in await loom.memory.recall.search(query, touch=False)} for query in asked]
    stored = await loom.store.read(lambda db: db.column("SELECT vector FROM vectors ORDER BY item"))
    matrix = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1).astype(np.float32)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)

    def exact_cosines(catalog, vector):
        query = np.frombuffer(vector, np.int8).astype(np.float32)
        return matrix @ (query / np.linalg.norm(query))

    with patch.object(Catalog, "rough_cosines", exact_cosines), patch("loomtui.memory.recall.ranking._READ", 400):
        exact = [{hit.id for hit in await loom.memory.recall.search(query, touch=False)} for query in asked]
    return mean(len(ours & best) / len(best) for ours, best in zip(found, exact, strict=True) if best)


async def embedding_rates(loom: Loom, texts: list[str]) -> tuple[float, float]:
    """Records a second into the store, and through onnxruntime alone in sorted batches of 32."""
    import onnxruntime
    from tokenizers import Tokenizer

    from loomtui.models.embedding import files

    await loom.store.write(lambda db: db.run("INSERT INTO unembedded SELECT id FROM items LIMIT ?", len(texts)))
    ours = await timed(loom.memory.vectors.fill())
    found = files.find(loom.settings.config.embedding)
    session, tokenizer = onnxruntime.InferenceSession(found.network), Tokenizer.from_file(str(found.tokenizer))
    tokenizer.enable_padding()
    started, texts = time.perf_counter(), sorted(texts, key=len)
    for start in range(0, len(texts), 32):
        ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(texts[start : start + 32])])
        session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0})
    return len(texts) / ours, len(texts) / (time.perf_counter() - started)


def cold_search(home: Path) -> tuple[float, float]:
    """Seconds and megabytes of a `search --batch` process up to its first answer."""
    started, pipe = time.perf_counter(), subprocess.PIPE
    command = [sys.executable, "-m", "loomtui", "search", "--batch"]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | {"LOOMTUI_HOME": str(home)}) as process:
        process.stdin.write(b"how are files closed\n")
        process.stdin.flush()
        process.stdout.readline()
        return time.perf_counter() - started, psutil.Process(process.pid).memory_info().rss / 1e6


async def measure(home: Path) -> None:
    async with Loom.open(Settings(Paths.under(home))) as loom:
        await build(loom)
        texts = await loom.store.read(lambda db: db.column("SELECT text FROM records ORDER BY id"))
        asked = queries(texts)
        await loom.memory.recall.warm()
        seconds = [await timed(loom.memory.recall.search(query, touch=False)) for query in asked]
        scan = await loom.store.maintain(float_scan)
        print(f"{RECORDS:,} records; a float vec0 scan takes {scan * 1000:.0f} ms")
        for name, value in (("median", median(seconds)), ("p95", quantiles(seconds, n=20)[-1])):
            print(f"warm search, {name:<7}{value * 1000:5.0f} ms   1/{scan / value:.0f} of the scan")
        print(f"share of the exact top 10   {await share_of_exact(loom, asked):.3f}")
        ours, bare = await embedding_rates(loom, texts[:2000])
        print(f"embedding   {ours:.0f} a second; the bare model {bare:.0f} ({ours / bare:.0%})")
    print("search command, cold   {:.2f} s, {:.0f} MB".format(*cold_search(home)))


def main() -> None:
    asyncio.run(measure(platformdirs.user_cache_path("loomtui") / f"bench-search-{RECORDS}"))
