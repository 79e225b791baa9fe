"""Scores a record's sentences by their words, and with the default embedding model, by the network too."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from loomtui.domain import threads
from loomtui.domain.records import Record
from loomtui.memory.reading import classifier, features, network, sentences
from loomtui.memory.reading.classifier import Scores, Vector
from loomtui.memory.reading.network import Heard, Network
from loomtui.models.embedding.embedder import Embedder
from loomtui.models.errors import EmbedderUnavailable

_MOST_SENTENCES = 200
_OPENING = 12  # the sentences by which a mail is judged as a whole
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
    weighing: classifier.Weighing  # the one that fits these scores


class Scorer:
    """It serves one run of the reader, so that the network takes no memory between runs."""

    def __init__(self, embedder: Embedder | None, my_name: str) -> None:
        self._embedder = embedder
        self._files = embedder.default_files() if embedder else None
        self._opening: asyncio.Task[Network] | None = None
        self._vectors: dict[str, Vector] = {}
        first = re.escape(threads.first_name(my_name)) or r"(?!)"
        self._my_name = re.compile(rf"\b{first}\b", re.IGNORECASE)
        self._calling_me = re.compile(rf"^@?{first} ?[,:–—-] *|, {first}(?=[,.?!])", re.IGNORECASE)

    async def aclose(self) -> None:
        if self._opening:
            self._opening = None
            await asyncio.to_thread(network.hand_back_memory)

    async def has_network(self) -> bool:
        """False when it works on words alone."""
        return self._files is not None and await asyncio.to_thread(network.fits, self._files)

    async def _hear(self, subject: str, texts: list[str]) -> Heard | None:
        if self._files is None or not await self.has_network():
            return None
        self._opening = self._opening or asyncio.create_task(asyncio.to_thread(Network, self._files))
        try:
            opened = await self._opening
        except Exception:  # Its libraries have no narrower class. `doctor` says what is wrong with the model.
            self._files = None
            return None
        return await asyncio.to_thread(opened.read, subject, texts)

    async def vectors(self, texts: Iterable[str]) -> dict[str, Vector]:
        """Empty when it works on words alone."""
        wanted = set(texts)
        if not wanted or self._embedder is None or not await self.has_network():
            return {}
        if len(self._vectors) > _KEPT_VECTORS:
            self._vectors = {}
        known = self._vectors  # Another record, scored meanwhile, may start a new one.
        if missing := sorted(wanted - known.keys()):
            try:
                rows = await self._embedder.passages([features.without_asides(text) for text in missing])
            except EmbedderUnavailable:
                return {}
            known.update(zip(missing, rows, strict=True))
        return {text: known[text] for text in wanted}

    async def score(self, record: Record) -> Scored:
        heads = classifier.load()
        prose = sentences.split(record.text, record.author, letter=record.mail is not None)
        subject = threads.subject(record) if record.mail else ""
        written = prose.sentences[:_MOST_SENTENCES]
        opening = features.of_mail(subject, written[:_OPENING])
        # A question in the subject belongs to the thread's first mail.
        if sentences.is_question(subject) and threads.opens_thread(record) and subject not in written:
            written.append(subject)
        # The classifier takes a name before a request to be someone else's.
        plain = {text: self._calling_me.sub("", text) or text for text in written}
        texts = list(dict.fromkeys(plain.values()))
        # The network knows people's prose, and takes a program's "view it online" for a request. And to load it for
        # each line of a chat would make the screen stutter.
        heard = None if _from_a_program(record) or record.kind == "turn" else await self._hear(subject, texts)
        scores = {
            text: heads.sentence.score(features.of_sentence(text), row)
            for text, row in zip_longest(texts, heard.sentences if heard else ())
        }
        whole = heads.mail.score(opening, heard.whole if heard else None) if record.mail else {}
        for text in filter(_is_foreign, scores):
            scores[text] = dict.fromkeys(scores[text], -3 * _CLEAR) | {
                "asks": _CLEAR if sentences.is_question(text) else -_CLEAR
            }
        if whole and 2 * sum(map(_is_foreign, scores)) > len(scores):
            whole = dict.fromkeys(whole, -_CLEAR) | {"needs": 0.0, "ordinary": _CLEAR}
        scored = [Sentence(text, scores[plain[text]], self.names_me(text)) for text in plain]
        return Scored(scored, whole, prose.greeted, classifier.weighing(with_network=heard is not None))

    def names_me(self, text: str) -> bool:
        return self._my_name.search(text) is not None


def _from_a_program(record: Record) -> bool:
    mail = record.mail
    return mail is not None and (mail.bulk or threads.is_unattended(mail.reply_to or mail.sender))


def _is_foreign(sentence: str) -> bool:
    """The classifiers know only English. In another language, a question mark is all that they can go by."""
    words = [word for word in features.tokens(sentence) if word.isalpha()]
    known = classifier.load().sentence.knows
    strange = [word for word in words if not known(word)]
    if len(words) < 3:
        return bool(strange) and not all(map(str.isascii, strange))
    return len(strange) * 2 > len(words) and sum(
        word in features.FORM_WORDS and len(word) > 1 for word in words
    ) * 5 < len(words)
