"""Finds the later words that end a request or a promise.

A reply answers a request. A promise needs more: a delivery, in any thread, or a new promise in its place. Whoever
asked can also call the matter off. Where the words fit only fairly well, the user is asked.
"""

from collections.abc import Iterable

from loomtui.domain import threads
from loomtui.domain.claims import Claim, Owed
from loomtui.domain.readings import Act, ActKind, Outcome, Reading
from loomtui.domain.records import Record, Voice
from loomtui.memory.reading import features, sentences
from loomtui.memory.reading.classifier import chance
from loomtui.memory.reading.comparison import Comparison, Finding
from loomtui.settings.sections.personal import MeConfig

_SURE, _PERHAPS = 0.65, 0.3
_SAME_THREAD, _SAME_PEOPLE = 2.5, 0.5  # what these add to the odds that the words are about this commitment
_FAINT_ACT, _CLEAR_ACT = 0.25, 0.85
_VAGUE = 2  # "I'll get back to you" has no more topic words than this.


async def find(
    claim: Claim, source: Record, later: Iterable[tuple[Record, Reading]], comparison: Comparison, me: MeConfig
) -> list[Finding]:
    """The first words that surely end it, or else the last that may."""
    assert claim.owed
    unsure: list[Finding] = []
    for record, reading in later:
        if record.when == source.when and int(record.id[1:]) < int(source.id[1:]) and not _replies_to(record, source):
            continue
        in_thread = threads.continues(record, source)
        mine = record.voice is Voice.USER or bool(record.mail and me.owns(record.mail.sender))
        if not _between_us(record, source, claim.owed, mine=mine, in_thread=in_thread):
            continue
        pair = _Pair(claim, source, record, reading, comparison)
        finding = await (pair.from_debtor() if mine == claim.owed.by_me else pair.from_creditor())
        if finding and finding.sure:
            return [finding]
        unsure = [finding] if finding else unsure
    return unsure


def without_second_guesses(findings: list[Finding], open: Iterable[Claim]) -> list[Finding]:
    """Words that surely end one thing raise no question about another, if they say nothing of it."""
    used = {(finding.record.id, finding.quote) for finding in findings if finding.sure}
    texts = {claim.id: claim.text for claim in open}

    def is_second_guess(finding: Finding) -> bool:
        if finding.sure or (finding.record.id, finding.quote) not in used:
            return False
        return features.topic_words(texts[finding.claim]).isdisjoint(features.topic_words(finding.record.text[:2000]))

    return [finding for finding in findings if not is_second_guess(finding)]


def _replies_to(record: Record, source: Record) -> bool:
    return bool(
        record.mail and source.mail and source.mail.message_id and record.mail.in_reply_to == source.mail.message_id
    )


def _between_us(record: Record, source: Record, owed: Owed, *, mine: bool, in_thread: bool) -> bool:
    mail = record.mail
    if mail is None:
        return mine and owed.by_me  # The user's own note can say that they did it.
    if mail.bulk and (mine or in_thread or not owed.by_me):
        return False  # An out-of-office note answers nothing.
    if not mine:
        # Anyone in the thread can answer the user's question, but only whoever asked can take theirs back.
        return mail.sender == owed.address or (in_thread and not owed.by_me)
    theirs = {owed.address, source.mail.reply_to if source.mail else None}
    return not theirs.isdisjoint((*mail.to, *mail.cc)) or (
        _replies_to(record, source) and not threads.is_forward(record)
    )


class _Pair:
    """One commitment, and one later record between the same two people."""

    def __init__(self, claim: Claim, source: Record, record: Record, reading: Reading, comparison: Comparison) -> None:
        self._claim = claim
        self._record = record
        self._reading = reading
        self._comparison = comparison
        self._subject = threads.subject(source)
        self._in_thread = threads.continues(record, source)
        self._requested = bool(claim.owed and claim.owed.requested)

    async def from_debtor(self) -> Finding | None:
        if self._requested and self._in_thread:
            return self._finding(self._opening, Outcome.DONE, 1.0)
        delivery, delivered = await self._best(self._settling(Outcome.DONE))
        promise, promised = await self._best(self._reading.of_kind(ActKind.PROMISES))
        vague = self._in_thread and len(features.topic_words(self._claim.text)) <= _VAGUE
        if promise and promised > delivered and (promised >= _SURE or vague):
            return self._finding(promise.quote, Outcome.DONE if self._requested else Outcome.RENEWED, 1.0)
        if delivery and delivered >= _PERHAPS:
            return self._finding(delivery.quote, Outcome.DONE, 1.0 if vague else delivered)
        retraction, retracted = await self._best(self._settling(Outcome.WITHDRAWN))
        if retraction and retracted >= _SURE:
            return Finding(self._claim.id, self._record, retraction.quote)
        if self._in_thread and not promise and not self._reading.of_kind(ActKind.ASKS):
            return self._finding(self._opening, Outcome.DONE, 1.0 if vague else _PERHAPS)
        return None

    async def from_creditor(self) -> Finding | None:
        """A reminder from this side ends nothing."""
        still_asks = bool(self._reading.of_kind(ActKind.ASKS))
        withdrawals = [act for act in self._settling(Outcome.WITHDRAWN) if act.confidence > 0.5 or not still_asks]
        withdrawal, withdrawn = await self._best(withdrawals)
        if withdrawal and self._in_thread and withdrawal.confidence > 0.5 and not still_asks:
            withdrawn = 1.0
        if withdrawal and withdrawn >= _PERHAPS:
            return self._finding(withdrawal.quote, Outcome.WITHDRAWN, withdrawn)
        receipt, received = await self._best([] if still_asks else self._settling(Outcome.DONE))
        if receipt and received >= _SURE:
            return self._finding(receipt.quote, Outcome.DONE, _PERHAPS)
        return None

    def _settling(self, outcome: Outcome) -> list[Act]:
        return [act for act in self._reading.of_kind(ActKind.SETTLES) if act.outcome is outcome]

    async def _best(self, acts: list[Act]) -> tuple[Act | None, float]:
        best, best_fit = None, 0.0
        wanted = features.topic_words(f"{self._claim.text} . {self._subject}")
        for act in acts:
            # Comparing takes an embedding, which a faint act with no word in common is not worth.
            apart = wanted.isdisjoint(features.topic_words(f"{act.quote} . {threads.subject(self._record)}"))
            if not self._in_thread and act.confidence < (_CLEAR_ACT if apart else _FAINT_ACT):
                continue
            claim = await self._comparison.of_claim(self._claim)
            words = await self._comparison.of_words(act.quote, self._record, with_subject=not self._in_thread)
            odds = self._comparison.same_thing_owed(claim, words) + (_SAME_THREAD if self._in_thread else _SAME_PEOPLE)
            fit = chance(odds) * act.confidence**0.5
            if fit > best_fit:
                best, best_fit = act, fit
        return best, best_fit

    def _finding(self, quote: str, outcome: Outcome, fit: float) -> Finding | None:
        if self._record.mail is None:
            return Finding(self._claim.id, self._record, quote, outcome) if fit >= _SURE else None
        return Finding(self._claim.id, self._record, quote, outcome, sure=fit >= _SURE)

    @property
    def _opening(self) -> str:
        """Its first sentence. A line that ends in a comma is only a greeting."""
        written = sentences.split(self._record.text[:2000], self._record.author).sentences
        return next((sentence for sentence in written if not sentence.endswith(",")), self._record.text[:200])
