"""Finds where else a mail lives on, for `forget`: its attachments, its forwards, and quotations of it in any thread."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from loomtui.domain.records import Layer, Record
from loomtui.memory import forgotten_words, quotations
from loomtui.store import erasure, records
from loomtui.store.db import Db

_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,255}\w")
_MOST_LOOKED_UP = 400  # pieces; for a whole mailbox, the list of other holders is a sample
_MOST_HOLDERS = 5  # A piece that more records have is a disclaimer or the like.


@dataclass(slots=True)
class MailCopies:
    parts: set[str] = field(default_factory=set)  # what the mails themselves attach, forward and quote
    copies: set[str] = field(default_factory=set)  # forwards and quotations of them, which are erased too
    quoting: set[str] = field(default_factory=set)  # mails that stay, and lose the older mail below their own text
    holding: set[str] = field(default_factory=set)  # records that stay, with some of the words among their own


def find(db: Db, gone: set[str], read: Callable[[set[str]], Iterable[Record]]) -> MailCopies:
    """`gone` is what the user asked to forget. `read` loads records a few at a time."""
    found = MailCopies()
    words = _Words(db)
    for record in read(gone):
        if record.mail:
            found.parts.update(erasure.parts_of_mail(db, record))
    found.parts -= gone
    attached = []
    for record in read(gone | found.parts):
        if record.mail or (record.id in gone and record.kind in forgotten_words.PASSED_ON):
            words.add(record)
        elif record.id in found.parts and record.layer is Layer.KNOWLEDGE:
            attached.append(record.id)
    if not words.gone:
        return found

    threads = set()
    for record in erasure.of_kinds(db, forgotten_words.PASSED_ON):
        if record.id in gone or record.id in found.parts:
            continue
        said = quotations.words(record.text).split()
        share = len(forgotten_words.covered(said, words))
        if words.whole_in(said, record.text, record.author) or forgotten_words.is_mere_copy(record, len(said), share):
            found.copies.add(record.id)
            threads.add(record.thread)
        elif share:
            found.holding.add(record.id)
    for copy in erasure.copies_of(db, attached):
        (found.copies if copy.thread and copy.thread in threads else found.holding).add(copy.id)
    for id, thread, answered, quoted in erasure.quoted_texts(db):
        said = quotations.words(quoted).split()
        if (
            answered in words.message_ids
            or words.whole_in(said, quoted, thread)
            or forgotten_words.covered(said, words)
        ):
            found.quoting.add(id)
    found.holding |= words.repeated_in()

    found.copies -= gone | found.parts
    found.quoting -= gone
    found.holding -= gone | found.parts | found.copies
    return found


class _Words:
    """The words of the mails that go. `piece in words` is true of a piece that no record which stays has written."""

    def __init__(self, db: Db) -> None:
        self.gone: set[str] = set()
        self.message_ids: set[str] = set()
        self._db = db
        self._pieces: set[int] = set()  # hashes, since a mailbox has millions
        self._shared: dict[str, bool] = {}
        self._by_opening: defaultdict[str, list[str]] = defaultdict(list)  # ids, by the first piece
        self._short: defaultdict[str, set[str]] = defaultdict(set)  # too short for a piece; by sender and thread
        self._sample: list[tuple[Record, list[str]]] = []
        self._sampled = 0

    def add(self, record: Record) -> None:
        self.gone.add(record.id)
        pieces = forgotten_words.pieces(record.text)
        self._pieces.update(map(hash, pieces))
        if record.mail and record.mail.message_id:
            self.message_ids.add(record.mail.message_id)
        if pieces:
            self._by_opening[pieces[0]].append(record.id)
        elif record.mail and (said := quotations.words(record.text)):
            for origin in filter(None, (record.mail.sender, record.author, record.thread)):
                self._short[origin.lower()].add(said)
        if pieces and self._sampled < _MOST_LOOKED_UP:
            self._sample.append((record, pieces[:_MOST_LOOKED_UP]))
            self._sampled += len(pieces)

    def __contains__(self, piece: object) -> bool:
        if not isinstance(piece, str) or hash(piece) not in self._pieces:
            return False
        if piece not in self._shared:
            self._shared[piece] = not self.gone.issuperset(erasure.own_texts_with(self._db, piece, len(self.gone) + 1))
        return not self._shared[piece]

    def whole_in(self, said: list[str], text: str, origin: str | None) -> bool:
        """Whether these words hold one of the mails from end to end.

        A short one could be anybody's, so `origin` must be its author or thread, or `text` must have its address.
        """
        joined = f" {' '.join(said)} "
        if self._short:
            for clue in ((origin or "").lower(), *_ADDRESS.findall(text.lower())):
                for short in self._short.get(clue, ()):
                    if joined == f" {short} " or (short.count(" ") >= 2 and f" {short} " in joined):
                        return True
        opened = {id for run in forgotten_words.runs(said) for id in self._by_opening.get(run, ())}
        mails = records.many(self._db, opened).values() if opened else ()
        return any(f" {quotations.words(mail.text)} " in joined for mail in mails)

    def repeated_in(self) -> set[str]:
        """Records whose own text has some of the words, such as a note that they were pasted into."""
        found = set()
        for mail, pieces in self._sample:
            held: Counter[str] = Counter()
            for piece in pieces:
                holders = set(erasure.own_texts_with(self._db, piece, _MOST_HOLDERS + 2)) - {mail.id}
                held.update(holders if len(holders) <= _MOST_HOLDERS else ())
            for other in records.many(self._db, held).values():
                # A sender's other mails share a signature with this one, so they need to have all of it.
                if other.author != mail.author or held[other.id] == len(pieces):
                    found.add(other.id)
        return found
