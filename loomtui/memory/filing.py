"""Files entries as records, inside a write: each thing once, and no raw text rewritten."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from loomtui.domain.claims import Quote
from loomtui.domain.records import Entry, Layer, Record, Voice
from loomtui.domain.text import folded, holds_words, storable
from loomtui.memory import standing
from loomtui.store import claims, index, records, sources
from loomtui.store.db import Db

T = TypeVar("T")
_INDEXED_AT_ONCE = 100


@dataclass(slots=True)
class Filed:
    """Counts of records. A forgotten one that comes again counts as unchanged."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    ids: list[str] = field(default_factory=list)  # of the added and updated


def file_entries(db: Db, source: str, entries: Iterable[Entry]) -> Filed:
    """Add entries to a source that grows, such as a mailbox or the chat."""
    reading = Reading(source, whole=False)
    reading.file(db, list(entries))
    return reading.filed


def content_hash(db: Db, entry: Entry) -> bytes:
    """What makes two entries the same thing, wherever each was found."""
    if entry.layer is Layer.KNOWLEDGE:
        return db.keyed_hash(entry.layer, entry.text)
    if entry.mail and entry.mail.message_id:
        # Servers and mailbox formats change white space. The text still counts, since ids can be forged.
        return db.keyed_hash("mail", entry.mail.message_id, entry.kind, "".join(entry.text.split()))
    event, request = entry.event, entry.request
    state = event and (event.cancelled, event.sequence, sorted(event.attendees.items()))
    # Readers name a thread after its file where it has no name, and files get renamed.
    thread = None if entry.time and entry.author else entry.thread
    when = entry.time and entry.time.timestamp()
    parts = (entry.source_id, thread, entry.author, when, entry.text, state, request and request.open)
    return db.keyed_hash(entry.layer, *parts)


class Reading:
    """One pass over one source, filed in as many batches as it takes. `whole` means it is read from its start."""

    def __init__(self, source: str, *, whole: bool) -> None:
        self.source = source
        self.filed = Filed()
        self._whole = whole
        self._repeats: Counter[bytes] = Counter()
        self._present: set[str] = set()
        self._new_passages: list[str] = []

    def file(self, db: Db, entries: Sequence[Entry], between: Callable[[], None] = lambda: None) -> None:
        """`between` is called after each few milliseconds of work."""

        def paced(things: Iterable[T]) -> Iterator[T]:
            for thing in things:
                between()
                yield thing

        keyed = [(entry, content_hash(db, entry)) for entry in map(_cleaned, paced(entries))]
        if self._whole and sources.number_of(db, self.source) is None:
            self._follow_move(db, [content for _, content in keyed[:200]])
        number = sources.ensure(db, self.source)
        changed = [id for entry, content in paced(keyed) if (id := self._file_one(db, number, entry, content))]
        for start in paced(range(0, len(changed), _INDEXED_AT_ONCE)):
            index.put(db, changed[start : start + _INDEXED_AT_ONCE])
        self.filed.ids += changed

    def finish(self, db: Db) -> None:
        """Drop the passages that a document no longer has, and the coming events that a calendar no longer has."""
        if (number := sources.number_of(db, self.source)) is None:
            return
        called_off = [id for id in records.coming_events(db, number) if id not in self._present]
        self.filed.updated += len(called_off)
        _withdraw(db, called_off, [], keep=True)
        gone = [id for id in records.of_source(db, number, Layer.KNOWLEDGE) if id not in self._present]
        rewritten = min(len(gone), len(self._new_passages))
        self.filed.added -= rewritten
        self.filed.updated += max(rewritten, len(gone))
        _withdraw(db, gone, self._new_passages, keep=False)

    def _file_one(self, db: Db, number: int, entry: Entry, content: bytes) -> str | None:
        """Returns the record's id if it needs indexing."""
        if records.buried(db, content):
            self.filed.unchanged += 1
            return None
        # A dated message is the same one anywhere. "ok" with no date is only itself in its own source.
        anywhere = entry.layer is Layer.RAW and bool(entry.time or (entry.mail and entry.mail.message_id))
        fingerprint = content
        if not (anywhere and (entry.source_id or entry.mail)):
            self._repeats[content] += 1
            if self._repeats[content] > 1:
                fingerprint = db.keyed_hash(content, self._repeats[content])
        copies = [copy for copy in records.copies(db, fingerprint) if anywhere or copy.source == self.source]
        if copy := next((copy for copy in copies if not self._says_it_anew(db, entry, copy)), None):
            return self._meet_again(db, number, entry, copy)

        id = records.insert(db, number, fingerprint, entry)
        replaced = self._replace_versions(db, number, entry, id)
        self.filed.updated += replaced
        self.filed.added += not replaced
        if entry.layer is Layer.KNOWLEDGE:
            self._new_passages.append(id)
        return id

    def _says_it_anew(self, db: Db, entry: Entry, copy: records.Copy) -> bool:
        """Claims are drawn only from new records. So a note that becomes the user's own word is a new record, and
        so is one that goes back to what it had itself superseded."""
        if entry.layer is Layer.KNOWLEDGE and entry.voice.rank > copy.voice.rank:
            return True
        if not copy.retired or copy.source != self.source:
            return False
        successors = claims.many(db, filter(None, (claim.superseded_by for claim in claims.quoting(db, [copy.id]))))
        origins = records.many(db, (quote.record for claim in successors.values() for quote in claim.sources))
        return any(origin.source == self.source for origin in origins.values())

    def _meet_again(self, db: Db, number: int, entry: Entry, copy: records.Copy) -> str | None:
        if copy.retired and copy.source == self.source:
            for claim in claims.quoting(db, [copy.id]):
                standing.borne_out(db, claim)
        if entry.layer is Layer.KNOWLEDGE:
            self._present.add(copy.id)
            moved = records.relabel(db, copy.id, entry)
            self.filed.updated += copy.retired
            self.filed.unchanged += not copy.retired
            return copy.id if moved else None
        # The source went back to an earlier version.
        if copy.retired and copy.source == self.source:
            records.set_retired(db, [copy.id], False)
            self._replace_versions(db, number, entry, copy.id)
            self.filed.updated += 1
            return copy.id
        if (entry.mail and entry.mail.sent) or entry.voice is Voice.USER:
            _own(db, copy.id, entry)
        self._present.add(copy.id)
        self.filed.unchanged += 1
        return None

    def _replace_versions(self, db: Db, number: int, entry: Entry, id: str) -> bool:
        self._present.add(id)
        # Mail is never revised, and a later mail must not hide an earlier one by borrowing its id.
        if entry.source_id is None or entry.mail or (self._whole and entry.layer is Layer.KNOWLEDGE):
            return False
        # In a file, two lines with one id are two records.
        kept = self._present if self._whole else {id}
        older = [old for old in records.versions(db, number, entry) if old not in kept]
        _withdraw(db, older, [id], keep=entry.layer is Layer.RAW)
        return bool(older)

    def _follow_move(self, db: Db, contents: list[bytes]) -> None:
        """A new file that is mostly one which has vanished is that file, moved."""
        homes = Counter(name for content in contents for name in {copy.source for copy in records.copies(db, content)})
        for name, shared in homes.most_common():
            if shared * 2 >= len(contents) and Path(name).is_absolute() and not Path(name).exists():
                sources.rename(db, name, self.source)
                return


def _own(db: Db, id: str, entry: Entry) -> None:
    """A record first met elsewhere turns out to be the user's own."""
    if records.get(db, id).voice is not entry.voice:
        records.set_details(db, id, entry)


def _withdraw(db: Db, old: list[str], new: list[str], *, keep: bool) -> None:
    """Take records out of recall. A quote moves to the new text if it is still there; if not, its claim is marked."""
    if not old:
        return
    gone, quoted = set(old), set()
    affected = claims.quoting(db, old)
    before = records.many(db, gone & {quote.record for claim in affected for quote in claim.sources})
    after = [(record, folded(record.text)) for record in records.many(db, new if affected else []).values()]
    for claim in affected:
        for quote in (quote for quote in claim.sources if quote.record in gone):
            words, occasion = folded(quote.quote), _occasion(before[quote.record])
            homes = (record.id for record, text in after if holds_words(text, words) and _occasion(record) == occasion)
            if home := next(homes, None):
                claims.drop_quote(db, claim.id, quote.record)
                claims.add_quotes(db, claim.id, [Quote(home, quote.quote)])
            else:
                quoted.add(quote.record)
                standing.lose_source(db, claim, quote.record)
    records.set_retired(db, [id for id in old if keep or id in quoted], True)
    records.delete(db, [id for id in old if not keep and id not in quoted])


def _occasion(record: Record) -> object:
    """An event's claim quotes only its title, which a moved event still has."""
    return record.event and (record.event.start, record.event.location, record.event.cancelled)


def _cleaned(entry: Entry) -> Entry:
    texts = {name: getattr(entry, name) for name in ("text", "source_id", "thread", "author", "title", "place")}
    mended = {name: clean for name, text in texts.items() if text and (clean := storable(text)) != text}
    return replace(entry, **mended) if mended else entry  # type: ignore[arg-type]
