"""Chooses the records for the next request, from as many conversations as fit. For use inside a read or a write."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from loomtui.domain import threads
from loomtui.domain.records import Record
from loomtui.memory.reading.model.request import Conversation, Part, Request, rules
from loomtui.models.tokens import count_tokens, cut_to_tokens
from loomtui.models.values import ModelInfo
from loomtui.settings.sections.personal import MeConfig
from loomtui.store import correspondents, curation, privacy
from loomtui.store.curation import Queue, Waiting
from loomtui.store.db import Db

NEW = timedelta(days=3)  # A record this young may use the share of the cap that is kept for new mail.
SCHEMA_TOKENS = 700
MAIL_HEADING_TOKENS, TURN_HEADING_TOKENS = 70, 25
_BANDS = (NEW, timedelta(days=14), timedelta(days=45))
_SHORT_QUEUE = 200
_CANDIDATES = 400
_ANSWER_TOKENS, _LEAST_ANSWER, _ANSWER_TOKENS_A_MAIL = 4096, 1000, 200
_MOST_FOR_RECORDS, _FEWEST_FOR_RECORDS, _MOST_FOR_CLAIMS = 7000, 250, 7000
_EARLIER_MAILS, _EARLIER_TURNS, _EARLIER_TOKENS = 2, 8, 150


@dataclass(frozen=True, slots=True)
class Room:
    """The tokens that one request has for each of its parts."""

    records: int
    claims: int
    answer: int

    @classmethod
    def within(cls, info: ModelInfo) -> "Room":
        answer = min(info.max_output, _ANSWER_TOKENS)
        free = info.window - answer - count_tokens(rules("")) - SCHEMA_TOKENS
        records = max(min(free * 3 // 5, _MOST_FOR_RECORDS), _FEWEST_FOR_RECORDS)
        return cls(records, max(min(free - records, _MOST_FOR_CLAIMS), _FEWEST_FOR_RECORDS), answer)

    @property
    def mails(self) -> int:
        """How many mails' readings the answer has room for."""
        return max(self.answer // _ANSWER_TOKENS_A_MAIL, 1)

    def answer_for(self, request: Request) -> int:
        """The cap sets aside all the room that an answer is given, so a small request asks for less."""
        return min(self.answer, _LEAST_ANSWER + 3 * sum(map(_tokens, request.new)))

    def halved(self) -> "Room | None":
        if self.records <= _FEWEST_FOR_RECORDS:
            return None
        return replace(self, records=max(self.records // 2, _FEWEST_FOR_RECORDS), claims=self.claims // 2)


def next_request(db: Db, queue: Queue, room: Room, most: int, me: MeConfig) -> Request | None:
    """At most `most` records, without the known claims. None if nothing waits."""
    waiting = curation.next_waiting(db, _first_band(db, queue), min(most, _CANDIDATES))
    if not waiting:
        return None
    conversations: dict[str, Conversation] = {}
    left, mails = room.records, 0
    for one in _companions(waiting):
        record = one.record
        conversation = conversations.get(_key(record)) or Conversation(_earlier(db, one, room.records // 4))
        needed = 0 if conversation.new else sum(map(_tokens, conversation.earlier))
        part = _part(record, one.read_to, room.records - needed - MAIL_HEADING_TOKENS)
        needed += _tokens(part)
        mails += record.mail is not None
        if conversations and (needed > left or mails > room.mails):
            break
        left -= needed
        conversation.new.append(part)
        conversations[_key(record)] = conversation
        if not part.is_last:
            break  # What follows may depend on the rest of it.
    for conversation in conversations.values():
        conversation.names = _names(db, conversation, me)
    return Request(list(conversations.values()))


def _first_band(db: Db, queue: Queue) -> Queue:
    """The part of the queue to read next.

    Records are read in the order of writing, since a mail can only settle what the model already knows of. But a long
    queue must not keep the latest mail waiting, so it is taken in bands of age, the youngest band first.
    """
    if curation.count_waiting(db, queue, _SHORT_QUEUE + 1) <= _SHORT_QUEUE:
        return queue
    for age in _BANDS:
        band = younger(queue, db.now - age)
        if curation.next_waiting(db, band, 1):
            return band
    return queue


def younger(queue: Queue, since: datetime) -> Queue:
    return replace(queue, since=max(since, queue.since or since), dated=True)


def _companions(waiting: list[Waiting]) -> list[Waiting]:
    """Those that may share a request with the first."""
    first = waiting[0]
    alike = [one for one in waiting if one.record.local_only == first.record.local_only]
    if first.alone:
        return [one for one in alike if _key(one.record) == _key(first.record)]
    return [one for one in alike if not one.alone]


def _key(record: Record) -> str:
    return f"thread {record.thread}" if record.thread else f"source {record.source}"


def _tokens(part: Part) -> int:
    return count_tokens(part.text) + (MAIL_HEADING_TOKENS if part.record.mail else TURN_HEADING_TOKENS)


def _part(record: Record, start: int, tokens: int) -> Part:
    """As much as fits, ending with a paragraph or a sentence where it can."""
    text = cut_to_tokens(record.text[start : start + tokens * 8], max(tokens, 50)) or record.text[start : start + 50]
    if start + len(text) < len(record.text):
        for boundary in ("\n\n", "\n", ". ", "。", " "):
            if (at := text.rfind(boundary, len(text) // 2)) > 0:
                return Part(record, start, start + at + len(boundary))
    return Part(record, start, start + len(text))


def _earlier(db: Db, first: Waiting, tokens: int) -> list[Part]:
    record = first.record
    if first.read_to:
        return [Part(record, max(first.read_to - min(tokens, _EARLIER_TOKENS) * 3, 0), first.read_to)]
    before = curation.said_before(db, record, _EARLIER_MAILS if record.mail else _EARLIER_TURNS)
    parts: list[Part] = []
    for other in reversed(before):
        if privacy.hides(other, remote=not record.local_only):
            continue
        part = _part(other, 0, _EARLIER_TOKENS)
        tokens -= _tokens(part)
        if tokens < 0:
            break
        parts.insert(0, part)
    return parts


def _names(db: Db, conversation: Conversation, me: MeConfig) -> dict[str, str]:
    names: dict[str, str] = {}
    mails = [(part.record, part.record.mail) for part in conversation.parts if part.record.mail]
    for record, mail in mails:
        names[mail.sender] = threads.sender_name(record)
    for _, mail in mails:
        for address in (*mail.to, *mail.cc)[:20]:
            if address not in names:
                names[address] = correspondents.name_of(db, address, remote=True) or mail.name_of(address) or address
    # Only an address makes someone "me", whatever they call themselves.
    others = {address: address if name.casefold() == "me" else name for address, name in names.items()}
    return {address: "me" if me.owns(address) else name for address, name in others.items()}
