"""Files entries as records, inside a write: each thing once, and no raw text rewritten."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from loomtui.domain.claims import Quote
from loomtui.domain.records import Entry, Layer, Record, Voice
from loomtui.domain.text import folded, holds_words, storable
from loomtui.memory import contacts, corrections, forgotten_words, quotations, standing
from loomtui.memory.quotations import QUOTED
from loomtui.memory.source_names import is_gone
from loomtui.store import claims, entities, file_stamps, index, mail_openings, records, sources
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
    if entry.kind == QUOTED:
        return db.keyed_hash(QUOTED, quotations.words(entry.text))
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
        self.discarded: set[str] = set()  # the ids of mails that the source now has as spam, trash or drafts
        self._whole = whole
        self._corrections = corrections.Corrections()
        self._upgraded = False  # whether the store has records that older readers made
        self._any_forgotten = False  # whether any mail was ever forgotten
        self._to_index: list[str] = []
        self._repeats: Counter[bytes] = Counter()
        self._present: set[str] = set()
        self._forgotten = 0
        self._new_raw: list[str] = []
        self._new_passages: list[str] = []

    @property
    def held(self) -> int:
        """How many records reading it again would count as unchanged."""
        return len(self._present) + self._forgotten

    def file(self, db: Db, entries: Sequence[Entry], between: Callable[[], None] = lambda: None) -> None:
        """`between` is called after each few milliseconds of work."""

        def paced(things: Iterable[T]) -> Iterator[T]:
            for thing in things:
                between()
                yield thing

        entries = _without_forgotten_quotations(db, entries)
        keyed = [(entry, content_hash(db, entry)) for entry in map(_cleaned, paced(entries))]
        if self._whole and sources.number_of(db, self.source) is None:
            self._follow_move(db, [content for _, content in keyed[:200]])
        number = sources.ensure(db, self.source)
        file_stamps.drop(db, number)
        self._any_forgotten = forgotten_words.any_forgotten(db)
        self._upgraded = corrections.last_outdated(db) > 0
        changed = self._to_index = []
        said: set[int] = set()  # Most quotations repeat a mail of the same batch, and so need no look in the store.
        for entry, content in paced(keyed):
            if self._upgraded and self._whole and entry.layer is Layer.RAW:
                self._corrections.meet(entry)
            if entry.kind == QUOTED and hash(quotations.words(entry.text)) in said:
                continue
            if id := self._file_one(db, number, entry, content):
                changed.append(id)
                if entry.mail:
                    said.add(hash(quotations.words(entry.text)))
        for start in paced(range(0, len(changed), _INDEXED_AT_ONCE)):
            index.put(db, changed[start : start + _INDEXED_AT_ONCE])
        self.filed.ids += changed

    def correct(self, db: Db) -> None:
        """Withdraw what an older release misread in this source, and the mail that it has since discarded."""
        if not (self._upgraded or self.discarded) or (number := sources.number_of(db, self.source)) is None:
            return
        wrong = {id for mail in self.discarded for id in records.of_mail(db, number, mail)} - self._present
        wrong.update(self._corrections.misread(db, number, self._present))
        self.filed.added -= min(len(wrong), self.filed.added)
        self.filed.updated += len(wrong)
        _withdraw(db, sorted(wrong), self._new_raw if wrong else [], keep=True)

    def finish(self, db: Db) -> None:
        """Drop the passages that a document no longer has, and the coming events that a calendar no longer has."""
        if (number := sources.number_of(db, self.source)) is None:
            return
        file_stamps.drop(db, number)
        called_off = [id for id in records.coming_events(db, number) if id not in self._present]
        self.filed.updated += len(called_off)
        _withdraw(db, called_off, [], keep=True)
        gone = [id for id in records.of_source(db, number, Layer.KNOWLEDGE) if id not in self._present]
        rewritten = min(len(gone), len(self._new_passages))
        self.filed.added -= rewritten
        self.filed.updated += max(rewritten, len(gone))
        had_contacts = any(record.kind == "contact" for record in records.many(db, gone[:1]).values())
        if had_contacts:
            contacts.follow_edits(db, gone, self._new_passages)
        _withdraw(db, gone, self._new_passages, keep=False)
        if had_contacts:
            entities.drop_unmentioned(db)

    def _file_one(self, db: Db, number: int, entry: Entry, content: bytes) -> str | None:
        """Returns the record's id if it needs indexing."""
        earlier = [content_hash(db, form) for form in corrections.earlier_forms(entry)] if self._upgraded else []
        allowed = forgotten_words.without_them(db, entry) if self._any_forgotten else entry
        if allowed is None or self._is_buried(db, entry, [content, *earlier]):
            self._forgotten += 1
            self.filed.unchanged += 1
            return None
        entry = allowed
        if entry.kind == QUOTED:
            return self._file_quotation(db, number, entry, content)
        # A dated message is the same one anywhere. "ok" with no date is only itself in its own source.
        anywhere = entry.layer is Layer.RAW and bool(entry.time or (entry.mail and entry.mail.message_id))
        fingerprint = content
        if not (anywhere and (entry.source_id or entry.mail)):
            self._repeats[content] += 1
            if self._repeats[content] > 1:
                fingerprint = db.keyed_hash(content, self._repeats[content])
        copies = records.copies(db, fingerprint, None if anywhere else number)
        if copy := next((copy for copy in copies if not self._says_it_anew(db, entry, copy)), None):
            return self._meet_again(db, number, entry, copy)

        id = records.insert(db, number, fingerprint, entry)
        misread = [copy.id for form in earlier for copy in records.copies(db, form) if not copy.retired]
        misread = [old for old in misread if index.item_of(old) <= corrections.last_outdated(db)]
        _withdraw(db, misread, [id], keep=True)
        replaced = self._replace_versions(db, number, entry, id) or bool(misread)
        self.filed.updated += replaced
        self.filed.added += not replaced
        if entry.layer is Layer.KNOWLEDGE:
            self._new_passages.append(id)
        elif self._upgraded:
            self._new_raw.append(id)
        if entry.kind == "contact" and entry.meta.get("person"):
            contacts.file_card(db, id, entry.meta["person"])
        if entry.mail or entry.kind == "forwarded":
            self._drop_quotations_of(db, id, entry)
        return id

    def _is_buried(self, db: Db, entry: Entry, forms: list[bytes]) -> bool:
        """The user's own copy of a forgotten mail's attachment was listed as staying, and so it does."""
        if not any(records.buried(db, form) for form in forms):
            return False
        number = sources.number_of(db, self.source)
        is_own = entry.layer is Layer.KNOWLEDGE and entry.thread is None
        return not (is_own and records.copies(db, forms[0], number))

    def _file_quotation(self, db: Db, number: int, entry: Entry, content: bytes) -> str | None:
        if copies := records.copies(db, content):
            self.filed.unchanged += copies[0].id not in self._present
            self._present.add(copies[0].id)
            return None
        if (unknown := quotations.unknown_part(db, entry)) is None:
            return None
        id = records.insert(db, number, content, unknown)
        self._present.add(id)
        self.filed.added += 1
        self._drop_quotations_of(db, id, unknown)
        return id

    def _drop_quotations_of(self, db: Db, id: str, entry: Entry) -> None:
        """A quotation that was the only copy of these words no longer is."""
        for quotation, rest in list(quotations.made_redundant(db, id, entry)):
            homes = [id]
            if rest:
                source = sources.ensure(db, quotation.source)
                homes.append(records.insert(db, source, content_hash(db, quotation), rest))
                self._to_index.append(homes[-1])
            _withdraw(db, [quotation.id], homes, keep=False)
            if quotation.id in self._present:
                self._present.remove(quotation.id)
                self._present.update(homes)
                self.filed.added -= not rest and self.filed.added > 0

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
        elif entry.event and copy.source == self.source and records.get(db, copy.id).event != entry.event:
            records.set_details(db, copy.id, entry)
        if entry.mail and self._upgraded:
            mail_openings.put(db, copy.id, quotations.opening(db, entry))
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
            if shared * 2 >= len(contents) and is_gone(name):
                sources.rename(db, name, self.source)
                return


def _without_forgotten_quotations(db: Db, entries: Sequence[Entry]) -> Sequence[Entry]:
    """A reply must not bring back, below its own text, a mail that was forgotten."""
    if not records.any_buried(db):
        return entries
    forgotten = (entry for entry in entries if entry.kind == QUOTED and quotations.is_forgotten(db, entry))
    carriers = {(entry.source_id or "").rpartition(f"/{QUOTED}")[0] for entry in forgotten}
    return [
        replace(entry, mail=replace(entry.mail, quoted="")) if entry.mail and entry.source_id in carriers else entry
        for entry in entries
    ]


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
