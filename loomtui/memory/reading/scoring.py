"""Runs the classifiers over a record's sentences, with the embedding model where it is the one that they know."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from loomtui.domain import threads
from loomtui.domain.records import Record
from loomtui.memory.reading import classifier, features, sentences
from loomtui.memory.reading.classifier import Scores, Vector
from loomtui.models.embedding.embedder import Embedder
from loomtui.models.errors import EmbedderUnavailable

_MOST_SENTENCES = 200
# Embedding takes ten times as long as all else, so it is spent on the sentences that the words leave in doubt.
_MOST_EMBEDDED, _IN_DOUBT = 2, 0.8
_OPENING = 12  # the sentences by which a mail is judged as a whole
_JUNK = -2.5
_ACTS = ("asks", "promises", "delivers", "withdraws", "decides", "changes", "grave")
_KEPT_VECTORS = 8000
_CLEAR = 2.0


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    scores: Scores
    names_me: bool


@dataclass(frozen=True, slots=True)
class Scored:
    sentences: list[Sentence]
    whole: Scores  # empty unless it is a mail
    greeted: str
    trained: classifier.Classifier  # the weights that gave these scores


class Scorer:
    def __init__(self, embedder: Embedder | None, my_name: str) -> None:
        self._embedder = embedder if embedder and embedder.identity == classifier.EMBEDDING else None
        self._vectors: dict[str, Vector] = {}
        first = re.escape(threads.first_name(my_name)) or r"(?!)"
        self._my_name = re.compile(rf"\b{first}\b", re.IGNORECASE)
        self._calling_me = re.compile(rf"^@?{first} ?[,:–—-] *|, {first}(?=[,.?!])", re.IGNORECASE)

    @property
    def classifier(self) -> classifier.Classifier:
        return classifier.load(embedded=self._embedder is not None)

    async def vectors(self, texts: Iterable[str]) -> dict[str, Vector]:
        """Empty when it works on words alone."""
        wanted = set(texts)
        if len(self._vectors) > _KEPT_VECTORS:
            self._vectors = {}
        known = self._vectors  # Another record, scored meanwhile, may start a new one.
        if self._embedder and (missing := sorted(wanted - known.keys())):
            try:
                rows = await self._embedder.passages([features.without_asides(text) for text in missing])
                known.update(zip(missing, rows, strict=True))
            except EmbedderUnavailable:
                self._embedder = None
        return {text: known[text] for text in wanted} if self._embedder else {}

    async def score(self, record: Record) -> Scored:
        words = classifier.load(embedded=False)
        prose = sentences.split(record.text, record.author, letter=record.mail is not None)
        subject = threads.subject(record) if record.mail else ""
        written = prose.sentences[:_MOST_SENTENCES]
        opening = features.of_mail(subject, written[:_OPENING])
        # A question in the subject belongs to the thread's first mail.
        if sentences.is_question(subject) and threads.opens_thread(record) and subject not in written:
            written.append(subject)
        # The classifier takes a name before a request to be someone else's.
        plain = {text: self._calling_me.sub("", text) or text for text in written}
        found = {text: features.of_sentence(text) for text in plain.values()}
        scores = {text: words.sentence.score(found[text], None) for text in found}
        whole = words.mail.score(opening, None) if record.mail else {}

        chosen = _worth_embedding(record, scores, whole)
        gist = features.gist(subject, written[:_OPENING])
        if vectors := await self.vectors([*chosen, gist] if _whole_in_doubt(record, whole) else chosen):
            both = self.classifier
            scores |= {text: both.sentence.score(found[text], vectors[text]) for text in chosen}
            whole = both.mail.score(opening, vectors[gist]) if whole and gist in vectors else whole
        for text in filter(_is_foreign, scores):
            scores[text] = dict.fromkeys(scores[text], -3 * _CLEAR) | {
                "asks": _CLEAR if sentences.is_question(text) else -_CLEAR
            }
        if whole and 2 * sum(map(_is_foreign, scores)) > len(scores):
            whole = dict.fromkeys(whole, -_CLEAR) | {"needs": 0.0, "ordinary": _CLEAR}
        scored = [Sentence(text, scores[plain[text]], self.names_me(text)) for text in plain]
        return Scored(scored, whole, prose.greeted, self.classifier)

    def names_me(self, text: str) -> bool:
        return self._my_name.search(text) is not None


def _worth_embedding(record: Record, scores: dict[str, Scores], whole: Scores) -> list[str]:
    if _is_junk(record, whole):
        return []
    margins = {text: min(abs(heads[act]) for act in _ACTS) for text, heads in scores.items()}
    doubtful = [text for text in scores if margins[text] < _IN_DOUBT and not _is_foreign(text)]
    return sorted(doubtful, key=margins.__getitem__)[:_MOST_EMBEDDED]


def _whole_in_doubt(record: Record, whole: Scores) -> bool:
    """Whether the words leave open what kind of mail it is, or whether it is grave."""
    if not whole or _is_junk(record, whole):
        return False
    return whole["notice"] > -_IN_DOUBT or any(abs(whole[head]) < 2 * _IN_DOUBT for head in ("selling", "grave"))


def _is_junk(record: Record, whole: Scores) -> bool:
    return bool(record.mail and record.mail.bulk and whole["needs"] < _JUNK)


def _is_foreign(sentence: str) -> bool:
    """The classifiers know only English. In another language, a question mark is all that they can go by."""
    words = [word for word in features.tokens(sentence) if word.isalpha()]
    known = classifier.load(embedded=False).sentence.knows
    strange = [word for word in words if not known(word)]
    if len(words) < 3:
        return bool(strange) and not all(map(str.isascii, strange))
    return len(strange) * 2 > len(words) and sum(
        word in features.FORM_WORDS and len(word) > 1 for word in words
    ) * 5 < len(words)
