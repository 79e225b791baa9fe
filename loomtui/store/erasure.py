"""Removes the last traces of forgotten text: copies in other tables, index remains and the write-ahead log."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from loomtui.domain.conversations import cited_in
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import index, records
from loomtui.store.db import EACH, Db, to_json

_OPENING_WORDS = 8
# Every third run of eight words is noted, so any quote of ten words holds one.
_PASSAGE_WORDS, _PASSAGE_STEP = 8, 3
_WORD = re.compile(r"\w+")
# Records that loomtui, a model or an agent wrote with memory in view, and the user's side of the chat.
_RETOLD = "(kind IN ('turn', 'tool') OR kind IN ('report', 'statement', 'digest') AND voice = 'inference')"

Words = tuple[str, ...]


class Traces:
    """Recognises, in time linear in a text's length, whether it names or quotes something forgotten.

    A title or a passage counts only if no record that stays has it too, as with a signature or a thread's subject.
    """

    def __init__(self, db: Db) -> None:
        self._db = db
        self._ids: set[str] = set()
        self._openings: dict[int, set[Words]] = {}
        self._short: set[Words] = set()
        # These two hold hashes, by their length in words. A whole source has millions.
        self._titles: dict[int, set[int]] = {}
        self._passages: dict[int, set[int]] = {_PASSAGE_WORDS: set()}
        self._shared: dict[Words, bool] = {}

    def add(self, id: str, text: str, title: str | None = None) -> None:
        self._ids.add(id)
        opening = tuple(_words(text[:2000])[:_OPENING_WORDS])
        if len(opening) >= 3 or len("".join(opening)) >= 12:
            self._openings.setdefault(len(opening), set()).add(opening)
        elif opening:
            self._short.add(opening)  # "ok" is in everything, so only a text that is nothing else counts
        passages = islice(_runs(_words(index.indexable(text)), _PASSAGE_WORDS), 0, None, _PASSAGE_STEP)
        self._passages[_PASSAGE_WORDS].update(map(hash, passages))
        if len(heading := tuple(_words(index.indexable(title))[:_PASSAGE_WORDS])) >= 3:
            self._titles.setdefault(len(heading), set()).add(hash(heading))

    def found_in(self, text: str) -> bool:
        return self.named_in(text) or self.quoted_in(text)

    def named_in(self, text: str) -> bool:
        """By its id, its title or the words that it opens with, however few."""
        words = _words(text)
        if not self._ids.isdisjoint(_WORD.findall(_unescaped(text))) or tuple(words) in self._short:
            return True
        opens = any(not openings.isdisjoint(_runs(words, length)) for length, openings in self._openings.items())
        return opens or self._has_one_of(self._titles, text)

    def forgets(self, id: str) -> bool:
        return id in self._ids

    def surely_in(self, text: str) -> bool:
        """`found_in`, less what a text can hold by chance: a bare "r4", or a few words such as "let me know"."""
        if self.quoted_in(text) or self._has_one_of(self._titles, text) or not self._ids.isdisjoint(cited_in(text)):
            return True
        words = _words(text)
        for length, openings in self._openings.items():
            for opening in openings.intersection(_runs(words, length)):
                if length == _OPENING_WORDS or any(letter.isdigit() for letter in "".join(opening)):
                    return True
        return False

    def quoted_in(self, text: str) -> bool:
        return self._has_one_of(self._passages, text)

    def _has_one_of(self, known: dict[int, set[int]], text: str) -> bool:
        words = _words(index.indexable(text))
        return any(
            hash(run) in hashes and not self._stays(run)
            for length, hashes in known.items()
            for run in _runs(words, length)
        )

    def _stays(self, passage: Words) -> bool:
        if passage not in self._shared:
            holders = self._db.stream(
                f"SELECT id FROM records WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?) AND NOT {_RETOLD}",
                index.phrase(" ".join(passage)),
            )
            self._shared[passage] = any(IdKind.RECORD.of(number) not in self._ids for (number,) in holders)
        return self._shared[passage]


def _unescaped(text: str) -> str:
    return re.sub(r"\\[nrt]", " ", text)  # The text may be JSON.


def _words(text: str) -> list[str]:
    return _WORD.findall(_unescaped(text).lower())


def _runs(words: list[str], length: int) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def scrub(db: Db, traces: Traces, spared: Container[tuple[str, int]]) -> int:
    """Blank every copy in the columns that `erasable` lists, but for the `spared` rows. Returns how many there were."""
    copies = 0
    for table, column, replacement in db.rows("SELECT table_name, column_name, replacement FROM erasable"):
        rows = db.stream(f'SELECT rowid, "{column}" FROM "{table}" WHERE "{column}" IS NOT NULL')
        hit = to_json([rowid for rowid, text in rows if (table, rowid) not in spared and traces.found_in(str(text))])
        if replacement is None:
            copies += db.run(f'DELETE FROM "{table}" WHERE rowid IN {EACH}', hit)
        else:
            copies += db.run(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid IN {EACH}', replacement, hit)
    return copies


def echoes(db: Db, traces: Traces) -> list[str]:
    """Records that quote the forgotten text. For a reply or a tool's result, naming it is enough."""
    rows = db.stream(f"SELECT id, text, kind IN ('turn', 'tool') AND voice != 'user' FROM records WHERE {_RETOLD}")
    return [
        IdKind.RECORD.of(number)
        for number, text, reply in rows
        if (reply and traces.named_in(text)) or traces.quoted_in(text)
    ]


def parts_of_mail(db: Db, mail: Record) -> list[str]:
    """What a mail attaches, forwards and quotes.

    Most parts have an id that starts with the mail's. The others are known by having been filed right after it.
    """
    assert mail.mail is not None
    number = IdKind.RECORD.number(mail.id)
    source = db.value("SELECT source FROM records WHERE id = ?", number)
    named = "SELECT id FROM records WHERE source = ?1 AND source_id BETWEEN ?2 || '/' AND ?2 || '0' AND kind != 'mail'"
    parts = db.column(named, source, mail.source_id)
    if mail.mail.attachments or mail.mail.invitation:
        parts += db.column(
            f"""SELECT id FROM records INDEXED BY records_thread
                WHERE thread = ? AND time IS ? AND source = ? AND layer = 'knowledge' AND title IN {EACH}""",
            *(mail.thread, mail.time, source, to_json(mail.mail.attachments)),
        )
        following = "SELECT id, kind, thread, source FROM records WHERE id > ? ORDER BY id"
        for other, kind, thread, its_source in db.stream(following, number):
            if its_source != source or kind == "mail" or (kind != "event" and thread != mail.thread):
                break
            parts.append(other)
    return [IdKind.RECORD.of(part) for part in parts]


def of_kinds(db: Db, kinds: Iterable[str]) -> Iterator[Record]:
    numbers = db.column(f"SELECT id FROM records WHERE kind IN {EACH}", to_json(list(kinds)))
    for start in range(0, len(numbers), 1000):
        yield from records.select(db, f"r.id IN {EACH}", to_json(numbers[start : start + 1000]))


def copies_of(db: Db, ids: list[str]) -> list[Record]:
    """The passages that have the very text of one of these."""
    texts = f"SELECT text FROM records WHERE id IN {EACH}"
    return records.select(db, f"r.layer = 'knowledge' AND r.text IN ({texts})", records.numbers(ids)) if ids else []


def own_texts_with(db: Db, words: str, most: int) -> list[str]:
    """Records whose author wrote these words, and did not pass them on."""
    found = db.column(
        f"""SELECT id FROM words CROSS JOIN records ON id = words.rowid
            WHERE words MATCH ? AND kind NOT IN ('forwarded', 'quoted') AND NOT {_RETOLD} LIMIT ?""",
        *(index.phrase(words), most),
    )
    return [IdKind.RECORD.of(number) for number in found]


def quoted_texts(db: Db) -> Iterator[tuple[str, str | None, str | None, str]]:
    """For each mail that carries older mail below its own text: its id and thread, what it answers, and that text."""
    rows = db.stream(
        """SELECT id, thread, details ->> '$.mail.in_reply_to', details ->> '$.mail.quoted' AS quoted
           FROM records WHERE kind = 'mail' AND quoted != ''"""
    )
    return ((IdKind.RECORD.of(number), thread, answered, quoted) for number, thread, answered, quoted in rows)


def drop_quoted_text(db: Db, ids: Iterable[str]) -> None:
    blanked = "json_set(details, '$.mail.quoted', '')"
    db.run(f"UPDATE records SET details = {blanked} WHERE id IN {EACH}", records.numbers(ids))


def buried_among(db: Db, fingerprints: Iterable[bytes]) -> list[bytes]:
    wanted = to_json([fingerprint.hex() for fingerprint in fingerprints])
    return db.column("SELECT fingerprint FROM json_each(?) CROSS JOIN tombstones ON fingerprint = unhex(value)", wanted)


def fingerprints(db: Db, ids: Iterable[str]) -> list[bytes]:
    """With the opening of each mail, which keeps quotations of it out too."""
    numbers = records.numbers(ids)
    whole = db.column(f"SELECT fingerprint FROM records WHERE id IN {EACH}", numbers)
    return whole + db.column(f"SELECT opening FROM mail_openings WHERE record IN {EACH}", numbers)


def compact_index(db: Db) -> None:
    """Deleting from the full-text index only marks a row. Its words go when the index is merged."""
    db.run("INSERT INTO words (words) VALUES ('optimize')")


def empty_log(db: Db) -> bool:
    """Whether the write-ahead log could be emptied. A long reader in another process can prevent it."""
    patience = db.value("PRAGMA busy_timeout")
    db.run("PRAGMA busy_timeout = 10000")
    try:
        return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    finally:
        db.run(f"PRAGMA busy_timeout = {int(patience)}")
