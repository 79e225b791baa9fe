"""Recall in long texts: each session of LoCoMo is one record, and the answer is one message somewhere in it."""

import asyncio
import tempfile
from itertools import groupby
from pathlib import Path
from statistics import mean

from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from tests.bench.corpus import cached_embeddings
from tests.bench.recall import CHATS, Conversation, chats, ingest

SHOWN = 1300  # characters


async def measure(conversation: Conversation, home: Path) -> list[tuple[bool, bool]]:
    """For each question: whether the first hit is a right session, and whether its passage shows the evidence."""
    texts = {message["id"]: message["text"] for message in conversation.messages}
    sessions = []
    for thread, messages in groupby(conversation.messages, lambda message: message["thread"]):
        said = list(messages)
        text = "\n\n".join("{author}: {text}".format(**message) for message in said)
        sessions.append({"id": thread, "thread": thread, "time": said[0]["time"], "text": text})
    results = []
    async with Loom.open(Settings(Paths.under(home))) as loom:
        await ingest(loom, Conversation(sessions, []))
        for question, evidence in conversation.questions:
            hits = await loom.memory.recall.search(question, 1, touch=False)
            whole, shown = (hits[0].text, hits[0].passage[:SHOWN]) if hits else ("", "")
            results.append(tuple(any(texts[id][:80] in text for id in evidence) for text in (whole, shown)))
    return results


def main() -> None:
    if not CHATS.exists():
        print(f"Skipped: {CHATS} is absent.")
        return
    results = []
    for conversation in chats():
        with tempfile.TemporaryDirectory() as home, cached_embeddings():
            results += asyncio.run(measure(conversation, Path(home)))
    print(f"first hit holds the evidence    {mean(found for found, _ in results):.3f}   {len(results)} questions")
    print(f"its passage shows the evidence  {mean(shown for _, shown in results):.3f}")
