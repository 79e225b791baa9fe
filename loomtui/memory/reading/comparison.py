"""Asks the pair classifiers how well some later words fit an open claim."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from loomtui.domain import threads
from loomtui.domain.claims import Claim
from loomtui.domain.readings import Outcome
from loomtui.domain.records import Record
from loomtui.memory.reading import classifier, features, pairs, sentences
from loomtui.memory.reading.classifier import Vector, Weighing
from loomtui.memory.reading.pairs import Side
from loomtui.memory.reading.scoring import Scorer

_OFTEN, _OFTEN_SHARE = 5, 0.08


@dataclass(frozen=True, slots=True)
class Finding:
    """Words that end a claim, or with no `outcome`, that seem to overturn it."""

    claim: str
    record: Record
    quote: str
    outcome: Outcome | None = None
    sure: bool = False


class Comparison:
    def __init__(
        self, scorer: Scorer, weighing: Weighing, sources: Mapping[str, Record], recent: Sequence[str]
    ) -> None:
        """`sources` are by claim. `recent` is a sample of the user's mail."""
        self.weighing = weighing
        self._recent = recent
        self._scorer = scorer
        self._sources = sources
        self._sides: dict[tuple[str, str], Side] = {}
        self._wholes: dict[tuple[str, str], Side] = {}

    async def of_claim(self, claim: Claim) -> Side:
        source = self._sources.get(claim.id)
        subject = threads.subject(source) if source and source.mail else ""
        topic = (claim.about or "").replace("/", " ")
        return await self._side(f"{topic}: {claim.text}" if topic else claim.text, subject, subject)

    async def of_words(self, quote: str, record: Record, *, with_subject: bool = True) -> Side:
        """Within one thread the subject is the same for all, and so tells nothing."""
        subject = threads.subject(record) if with_subject else ""
        attachments = " ".join(record.mail.attachments).replace("_", " ") if record.mail else ""
        return await self._side(quote, subject, f"{subject} . {attachments} . {threads.sender_name(record)}")

    async def of_whole(self, quote: str, record: Record) -> Side:
        """The same words with all that surrounds them, for "we can't supply it" says nothing of what "it" is."""
        if (record.id, quote) not in self._wholes:
            subject, written = threads.subject(record), sentences.split(record.text, record.author).sentences
            gist = features.gist(subject, written)
            vectors = await self._scorer.vectors([quote, gist])
            setting = pairs.setting(f"{subject} . {threads.sender_name(record)}", written)
            self._wholes[record.id, quote] = Side(quote, vectors.get(quote), setting, vectors.get(gist))
        return self._wholes[record.id, quote]

    def same_matter(self, claim: Side, words: Side) -> float:
        """The odds that words which change something are about this claim."""
        return self._odds(self.weighing.same_matter, claim, words)

    def same_thing_owed(self, claim: Side, words: Side) -> float:
        """The odds that words which settle something are about this commitment."""
        return self._odds(self.weighing.same_thing_owed, claim, words)

    def _odds(self, weights: Vector, claim: Side, words: Side) -> float:
        return float(weights @ pairs.describe(claim, words, self._common))

    @cached_property
    def _common(self) -> frozenset[int]:
        """The words of any trade, and those of the user's own, such as the name of their biggest job."""
        counts = Counter(word for text in self._recent for word in features.topic_words(text))
        often = max(_OFTEN, _OFTEN_SHARE * len(self._recent))
        return classifier.load().common.union(features.hashed(word for word, count in counts.items() if count >= often))

    async def _side(self, text: str, subject: str, setting: str) -> Side:
        if (text, setting) not in self._sides:
            headed = f"{subject}: {text}" if subject else text
            vectors = await self._scorer.vectors([text, headed])
            self._sides[text, setting] = Side(text, vectors.get(text), setting, vectors.get(headed))
        return self._sides[text, setting]
