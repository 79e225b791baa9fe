"""CPU time to ingest many claims: on one topic in several orders, and on topics of their own.

python -m tests.bench.topics
"""

import asyncio
import json
import random
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings

CONFIG = '[me]\nname = "Sam"\n[embedding]\nname = "none"\n'
START = datetime(2020, 1, 1, tzinfo=UTC)


def message(number, text, author="Sam"):
    return {"id": str(number), "author": author, "time": (START + timedelta(hours=number)).isoformat(), "text": text}


def values(size, kind="Risk"):
    return [message(number, f"{kind} (price/seat): {number} euros") for number in range(size)]


CASES = {
    "one topic, oldest first": values,
    "one topic, newest first": lambda size: values(size)[::-1],
    "one topic, shuffled": lambda size: random.Random(1).sample(values(size), size),
    "one topic, one moment": lambda size: [line | {"time": START.isoformat()} for line in values(size)],
    "one topic, two values in turn": lambda size: [message(n, f"Risk (a/b): {n % 2} euros") for n in range(size)],
    "one topic, others' proposals": lambda size: [line | {"author": "Ann"} for line in values(size, "Decision")],
    "a topic each": lambda size: [message(n, f"Risk (price/{n}x): {n} euros") for n in range(size)],
}


async def seconds_to_ingest(lines):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "config.toml").write_text(CONFIG)
        (home / "talk.jsonl").write_text("\n".join(map(json.dumps, lines)))
        async with Loom.open(Settings(Paths.under(home))) as loom:
            began = time.process_time()
            await loom.memory.intake.files([home / "talk.jsonl"])
            await loom.memory.curation.from_structure()
            seconds = time.process_time() - began
            assert len(await loom.memory.claims.state(every_status=True)) >= len(lines)
            return seconds


async def main():
    await seconds_to_ingest(values(10))  # loads the modules
    for name, case in CASES.items():
        few, many = await seconds_to_ingest(case(300)), await seconds_to_ingest(case(3000))
        print(f"{name:32} 300: {few:5.2f} s   3,000: {many:5.2f} s   {many / few:4.1f} times", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
