"""What it costs to read unchanged notes and calendars a second time, as a share of the first."""

import asyncio
import tempfile
import time
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from tests.bench import corpus
from tests.bench.figures import show_ratio
from tests.support.samples import calendar, event

SIZE = 2000


def write_notes(folder: Path, texts: list[str]) -> None:
    for number in range(SIZE):
        sections = (f"## Part {part}\n\n{texts[number * 3 + part]}\n\n" for part in range(3))
        (folder / f"note {number}.md").write_text(f"---\ntags: [work]\n---\n# Note {number}\n\n{''.join(sections)}")


def write_calendar(folder: Path, texts: list[str]) -> None:
    days = (date(2025, 1, 1) + timedelta(days=number // 4) for number in range(SIZE))
    events = (event(f"SUMMARY:{texts[n][:40]}", f"DTSTART:{day:%Y%m%d}T090000Z", uid=n) for n, day in enumerate(days))
    (folder / "work.ics").write_text(calendar(*events))


async def cpu_seconds(home: Path, folder: Path) -> list[float]:
    seconds = []
    async with corpus.open_loom(home) as loom:
        for _ in range(2):
            started = time.process_time()
            await loom.memory.intake.files([folder])
            seconds.append(time.process_time() - started)
    return seconds


def main() -> None:
    texts = [line["text"] for line in islice(corpus.messages(seed=5), SIZE * 3)]
    for name, write in (("notes", write_notes), ("events", write_calendar)):
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
            write(Path(folder), texts)
            first, again = asyncio.run(cpu_seconds(Path(home), Path(folder)))
        show_ratio(f"reading {SIZE:,} unchanged {name} again", again, first, "the first time", 1 / 10)
