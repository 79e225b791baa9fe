"""Recognises the words of a forgotten mail where another mail quotes or forwards them, now or later.

A mail's text is cut into pieces of eight words, and a keyed hash of each is kept among the tombstones. Only the last
piece overlaps its neighbour, so one piece is no help in guessing the next. A piece does not count while a record that
stays has it in its own text, as with a signature.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from loomtui.domain.records import Entry
from loomtui.memory import quotations
from loomtui.store import erasure, records
from loomtui.store.db import Db

PIECE_WORDS = 8
PASSED_ON = ("forwarded", quotations.QUOTED)  # the kinds of record that hold an older mail's words
_MARK = "[forgotten]"
# The share of a record's words at which it is nothing but a copy. A quotation is often trimmed in mid-piece.
_COPY_SHARE = {"forwarded": 0.9, quotations.QUOTED: 0.5}
_FEWEST_WORDS = 3  # Anyone may write "Thanks, Ann".


def pieces(text: str) -> list[str]:
    words = quotations.words(text).split()
    last = len(words) - PIECE_WORDS
    starts = [*range(0, last, PIECE_WORDS), last] if last >= 0 else []
    return [" ".join(words[start : start + PIECE_WORDS]) for start in starts]


def runs(words: list[str]) -> list[str]:
    """Every run of a piece's length, one for each word at which it can start."""
    return [" ".join(words[start : start + PIECE_WORDS]) for start in range(len(words) - PIECE_WORDS + 1)]


def covered(words: list[str], forgotten: Container[str]) -> set[int]:
    """The positions of the words that lie in a forgotten piece."""
    starts = [start for start, run in enumerate(runs(words)) if run in forgotten]
    return {start + offset for start in starts for offset in range(PIECE_WORDS)}


def is_mere_copy(entry: Entry, words: int, forgotten_words: int) -> bool:
    return forgotten_words > 0 and forgotten_words >= words * _COPY_SHARE[entry.kind]


def tombstones(db: Db, mails: Iterable[Entry]) -> Iterator[bytes]:
    for entry in mails:
        yield _any_forgotten(db)
        yield from (db.keyed_hash("piece", piece) for piece in pieces(entry.text))
        if entry.mail and entry.mail.message_id:
            yield db.keyed_hash("message", entry.mail.message_id)


def any_forgotten(db: Db) -> bool:
    return records.buried(db, _any_forgotten(db))


def without_them(db: Db, entry: Entry) -> Entry | None:
    """What may be stored of an entry that has just been read. What its author wrote is never changed."""
    if entry.mail and entry.mail.quoted:
        answers = records.buried(db, db.keyed_hash("message", entry.mail.in_reply_to))
        if answers or _forgotten_among(db, quotations.words(entry.mail.quoted).split()):
            return replace(entry, mail=replace(entry.mail, quoted=""))
    if entry.kind not in PASSED_ON:
        return entry
    lines = [(line, quotations.words(line).split()) for line in entry.text.split("\n")]
    words = [word for _, line_words in lines for word in line_words]
    if _FEWEST_WORDS <= len(words) < PIECE_WORDS and quotations.is_forgotten(db, entry):
        return None
    if not (positions := covered(words, _forgotten_among(db, words))):
        return entry
    if is_mere_copy(entry, len(words), len(positions)):
        return None
    kept: list[str] = []
    start = 0
    for line, line_words in lines:
        if positions.isdisjoint(range(start, start + len(line_words))):
            kept.append(line)
        elif kept[-1:] != [_MARK]:
            kept.append(_MARK)
        start += len(line_words)
    return replace(entry, text="\n".join(kept))


def _forgotten_among(db: Db, words: list[str]) -> set[str]:
    by_hash = {db.keyed_hash("piece", run): run for run in runs(words)}
    found = {by_hash[buried] for buried in erasure.buried_among(db, by_hash)}
    return {piece for piece in found if not erasure.own_texts_with(db, piece, 1)}


def _any_forgotten(db: Db) -> bytes:
    """A tombstone that only says that there are pieces, so that most stores never look for them."""
    return db.keyed_hash("pieces")
