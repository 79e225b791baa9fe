"""Recall@10 through the shipped search, beside BM25 alone and vectors alone.

On the chats of LoCoMo (Maharana et al., 2024) and the meetings of QMSum (Zhong et al., 2021).
"""

import asyncio
import gzip
import json
import re
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

import numpy as np

from loomtui.loom import Loom
from loomtui.memory.recall.stop_words import STOP_WORDS
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.store import index
from tests.bench.corpus import cached_embeddings

SHARED = Path(__file__).parents[3] / "shared/data"
CHATS, MEETINGS = SHARED / "locomo/locomo-first5.json", SHARED / "meetings/qmsum-val.jsonl.gz"
K = 10
HITS = "hits an unrelated query"
UNRELATED = (
    "How do I configure a Kubernetes ingress?",
    "quarterly VAT return for the Dutch subsidiary",
    "photosynthesis in deep sea algae",
    "What is the melting point of tungsten?",
    "replace the timing belt on a diesel tractor",
    "Who signed the Treaty of Westphalia?",
    "eigenvalues of a sparse matrix",
    "zzyzx qwfp",
)


@dataclass
class Conversation:
    messages: list[dict]
    questions: list[tuple[str, set[str]]]  # each with the ids of its evidence
    most: int | None = None  # evidence beyond this many messages is not expected among the hits

    def worth(self, evidence: set[str]) -> float:
        """What one message of this evidence adds to its question's score."""
        return 1 / min(len(evidence), self.most or len(evidence))


def chats() -> list[Conversation]:
    found = []
    for sample in json.loads(CHATS.read_text()):
        talk, messages = sample["conversation"], []
        for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            time = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in talk[session]:
                text = f"{turn['text']} {turn.get('blip_caption', '')}".strip()
                fields = {"thread": session, "author": turn["speaker"], "time": time.isoformat(), "text": text}
                messages.append({"id": turn["dia_id"], **fields})
        ids = {message["id"] for message in messages}
        asked = [(qa["question"], ids & _named(qa["evidence"])) for qa in sample["qa"] if qa["category"] <= 4]
        found.append(Conversation(messages, [question for question in asked if question[1]]))
    return found


def meetings() -> list[Conversation]:
    found = []
    for line in gzip.decompress(MEETINGS.read_bytes()).splitlines():
        meeting = json.loads(line)
        messages = [
            {"id": str(number), "thread": "meeting", "author": turn["speaker"], "text": turn["content"]}
            for number, turn in enumerate(meeting["meeting_transcripts"])
            if turn["content"].strip()
        ]
        questions = []
        for asked in meeting["specific_query_list"]:
            spans = (range(int(first), int(last) + 1) for first, last in asked["relevant_text_span"])
            questions.append((asked["query"], {str(number) for span in spans for number in span}))
        found.append(Conversation(messages, questions, most=K))
    return found


def data_sets() -> dict[str, list[Conversation]]:
    found = {}
    for name, path, load in (("LoCoMo", CHATS, chats), ("QMSum", MEETINGS, meetings)):
        if path.exists():
            found[name] = load()
        else:
            print(f"Skipped: {path} is absent.")
    return found


def _named(evidence: list[str]) -> set[str]:
    return set(re.findall(r"D\d+:\d+", " ".join(evidence)))


async def ingest(loom: Loom, conversation: Conversation) -> None:
    path = loom.settings.paths.data / "messages.jsonl"
    path.write_text("\n".join(map(json.dumps, conversation.messages)))
    await loom.memory.intake.files([path])
    await loom.memory.curation.from_structure()
    await loom.memory.vectors.fill()
    if note := await loom.memory.recall.note():
        raise SystemExit(note)


def bm25(db, question: str) -> list[str]:
    """FTS5's own ranking of any of the question's words but stop words, over the same index."""
    words = [word for word in re.findall(r"\w+", question) if word.lower() not in STOP_WORDS]
    return db.column(
        "SELECT source_id FROM words JOIN records r ON r.id = words.rowid WHERE words MATCH ? ORDER BY rank LIMIT ?",
        " OR ".join(map(index.phrase, words)),
        K,
    )


async def measure(conversation: Conversation, home: Path) -> dict[str, list[float]]:
    shares: dict[str, list[float]] = {}

    def score(ranker: str, ids, evidence: set[str]) -> None:
        shares.setdefault(ranker, []).append(len(evidence.intersection(ids)) * conversation.worth(evidence))

    settings = Settings(Paths.under(home))
    settings.update({"me.timezone": "UTC"})
    async with Loom.open(settings) as loom:
        await ingest(loom, conversation)
        embedder, search = loom.models.embedder, loom.memory.recall.search
        passages = await embedder.passages(["{author}: {text}".format(**message) for message in conversation.messages])
        for question, evidence in conversation.questions:
            score("BM25 only", await loom.store.read(bm25, question), evidence)
            nearest = np.argsort(-passages @ (await embedder.queries([question]))[0])[:K]
            score("vectors only", (conversation.messages[at]["id"] for at in nearest), evidence)
            score("search", (hit.source_id for hit in await search(question, K, touch=False)), evidence)
        shares[HITS] = [len(await search(query, K, touch=False)) for query in UNRELATED]
        settings.update({"embedding.name": "none"})
        for question, evidence in conversation.questions:
            score("search, keywords only", (hit.source_id for hit in await search(question, K, touch=False)), evidence)
    return shares


def main() -> None:
    for name, conversations in data_sets().items():
        results = []
        for conversation in conversations:
            with tempfile.TemporaryDirectory() as home, cached_embeddings():
                results.append(asyncio.run(measure(conversation, Path(home))))
        print(f"{name}, recall@{K}, {sum(len(result['search']) for result in results)} questions")
        for ranker in results[0]:
            overall = mean(share for result in results for share in result[ranker])
            each = [mean(result[ranker]) for result in results]
            print(f"  {ranker:<26}{overall:.3f}   {min(each):.3f} to {max(each):.3f} by conversation")
