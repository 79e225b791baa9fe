"""Turns, and what strategies and tools write, become raw records."""

import re

from loomtui.domain.conversations import ChatMessage
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Entry, Voice
from loomtui.memory.filing import file_entries
from loomtui.store import index, messages, records, sources
from loomtui.store.db import Db

SOURCE = "chat"
LOCAL_SOURCE = "chat:local"  # for what was written with local-only material in view

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_ASKING = re.compile(r"(who|what|when|where|why|which|how|tell me|show me|list|summari[sz]e|explain|find)\b", re.I)


def file_entry(db: Db, entry: Entry, *, private: bool, findable: bool = True, source: str = SOURCE) -> str | None:
    """The new record's id. None if it was there already, or was forgotten."""
    source = LOCAL_SOURCE if private else source
    ids = file_entries(db, source, [entry]).ids
    if private:
        sources.set_local_only(db, source, True)
    if not findable:
        records.set_retired(db, ids, True)
        index.put(db, ids)
    return ids[0] if ids else None


def file_message(db: Db, message: ChatMessage, author: str | None, *, private: bool = False) -> None:
    """A bare question is no evidence, and neither is a reply that retells memory. Both stay out of recall."""
    if not message.text.strip() or messages.has_record(db, message.id):
        return
    own = message.role == "user"
    entry = Entry(
        text=message.text,
        kind="turn",
        voice=Voice.USER if own else Voice.INFERENCE,
        source_id=message.id,
        thread=message.conversation,
        author=author,
        time=message.time,
    )
    findable = not only_asks(message.text) if own else not message.details.citations
    if record := file_entry(db, entry, private=private, findable=findable):
        messages.update(db, message.id, record=IdKind.RECORD.number(record))


def only_asks(text: str) -> bool:
    """Whether it is all questions, or just a few words to search for."""
    text = text.strip()
    if text.isascii() and len(text) < 60 and len(text.split()) < 4 and not text.endswith(".") and ":" not in text:
        return True
    sentences = filter(None, map(str.strip, _SENTENCE_END.split(text)))
    return all(sentence.endswith(("?", "？")) or _ASKING.match(sentence) for sentence in sentences)
