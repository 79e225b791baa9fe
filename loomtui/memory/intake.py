"""Brings files and connectors' entries into memory. Text is searchable by keyword as each batch lands."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.records import Entry, Layer, Source, Voice
from loomtui.domain.text import count, folded, storable
from loomtui.ingest.problems import Problem
from loomtui.memory.filing import Filed, Reading, file_entries
from loomtui.settings.settings import Settings
from loomtui.store import meta, records, sources
from loomtui.store.db import Db
from loomtui.store.store import Store

_BATCH_ENTRIES = 1000
_BATCH_CHARACTERS = 4_000_000
_UNFINISHED = "intake.unfinished"
_TURN_SECONDS = 0.0005
_KEYSTROKE_SECONDS = 0.05


@dataclass(slots=True)
class Ingested:
    """The counts are of records."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    failed: list[Problem] = field(default_factory=list)
    files: int = 0
    missing: int = 0  # files that were read from these folders before, and are gone

    def __str__(self) -> str:
        counts = f"{count(self.added, 'record')} added, {self.updated:,} updated, {self.unchanged:,} unchanged"
        problems = f"; {count(len(self.failed), 'problem')}" if self.failed else ""
        gone = (
            f" {count(self.missing, 'deleted file')} can still be recalled; see ingest --prune." if self.missing else ""
        )
        return f"{count(self.files, 'file')}: {counts}{problems}.{gone}"


@dataclass(frozen=True, slots=True)
class _Piece:
    """Some of a file's entries. The last piece of a file that was read without a problem completes it."""

    reading: Reading
    entries: list[Entry]
    problems: list[Problem]
    last: bool
    complete: bool


class Intake:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._paused_until = 0.0
        self.readings = 0  # calls of `files` that are under way

    def give_way(self) -> None:
        """Pause for the length of a keystroke. Reading and filing share the interpreter with whoever calls this."""
        self._paused_until = time.monotonic() + _KEYSTROKE_SECONDS

    def _wait_for_turn(self) -> None:
        """Once, so that a key that is held down cannot stop the work."""
        if (left := self._paused_until - time.monotonic()) > 0:
            time.sleep(left)

    async def add(self, source: str, entries: Sequence[Entry], also: Callable[[Db], object] | None = None) -> Filed:
        """File entries. `also` runs in the same transaction, so a cursor moves with its records or not at all."""

        def add_all(db: Db) -> Filed:
            filed = file_entries(db, source, map(self._with_response, entries))
            if also:
                also(db)
            return filed

        return await self._store.write(add_all)

    async def files(
        self, paths: Iterable[Path], report: Report = unreported, *, mine: bool = False, local_only: bool = False
    ) -> Ingested:
        """Read files and folders. Cancelling keeps what has landed, and reading them again carries on from there.

        `mine` marks notes as the user's own word. `local_only` keeps these sources from every remote model.
        """
        result, stored, paths = Ingested(), 0, [path.expanduser() for path in paths]
        for path in filter(Path.exists, paths) if local_only else ():
            await self._store.write(_mark, source_name(path), True)
        batches = self._batches(paths, mine)
        # The next batch is parsed while this one is written.
        upcoming = asyncio.ensure_future(asyncio.to_thread(next, batches, None))
        self.readings += 1
        try:
            while batch := await upcoming:
                upcoming = asyncio.ensure_future(asyncio.to_thread(next, batches, None))
                await self._store.write(_file_pieces, batch, local_only, self._wait_for_turn)
                for piece in batch:
                    stored += len(piece.entries)
                    result.failed += piece.problems
                    if piece.last:
                        result.files += 1
                        result.added += piece.reading.filed.added
                        result.updated += piece.reading.filed.updated
                        result.unchanged += piece.reading.filed.unchanged
                report(Progress(f"Reading {Path(batch[-1].reading.source).name}", stored))
        finally:
            self.readings -= 1
            upcoming.cancel()
        for folder in filter(Path.is_dir, paths):
            result.missing += len(await self._store.read(_missing, folder))
        return result

    async def drop_missing(self, folder: Path) -> None:
        """Take out of recall the passages of files that are no longer in this folder."""

        def drop(db: Db) -> None:
            for name in _missing(db, folder):
                Reading(name, whole=True).finish(db)

        await self._store.write(drop)

    async def sources(self) -> list[Source]:
        return [source for source in await self._store.read(sources.every) if source.records]

    async def set_local_only(self, name: str, local_only: bool) -> None:
        """`name` is a source's id or name, a path, or a connector. The mark also covers what is read from it later."""
        connector = self._settings.config.connectors.get(name)
        if connector:
            kind = connector.get("kind")
            name = str(connector.get("path")) if kind == "folder" else f"{kind}:{name}"
        await self._store.write(_mark, name, local_only, bool(connector))

    async def unfinished(self) -> list[str]:
        """The paths of an ingest that was stopped, for a front end that offers to carry on."""
        return list(await self._store.read(meta.get, _UNFINISHED, []))

    async def set_unfinished(self, paths: list[str]) -> None:
        await self._store.write(meta.put, _UNFINISHED, paths or None)

    def _batches(self, paths: list[Path], mine: bool) -> Iterator[list[_Piece]]:
        """Small files share a transaction, and a large one takes several."""
        batch: list[_Piece] = []
        entries = characters = 0
        for piece in self._pieces(paths, mine):
            batch.append(piece)
            entries += len(piece.entries) + 1
            characters += sum(map(_size, piece.entries))
            if entries >= _BATCH_ENTRIES or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, entries, characters = [], 0, 0
        if batch:
            yield batch

    def _pieces(self, paths: list[Path], mine: bool) -> Iterator[_Piece]:
        from loomtui.ingest.apart import read_apart
        from loomtui.ingest.walk import walk

        clock = self._settings.clock
        for path in walk(paths):
            if isinstance(path, Problem):
                yield _Piece(Reading(path.path, whole=True), [], [path], last=False, complete=False)
                continue
            reading = Reading(source_name(path), whole=True)
            entries: list[Entry] = []
            problems: list[Problem] = []
            characters = 0
            for found in _giving_way(read_apart(path, clock.zone, clock.now())):
                self._wait_for_turn()
                if isinstance(found, Problem):
                    problems.append(found)
                    continue
                entries.append(self._attributed(self._with_response(found), mine))
                characters += _size(found)
                if len(entries) >= _BATCH_ENTRIES or characters >= _BATCH_CHARACTERS:
                    yield _Piece(reading, entries, [], last=False, complete=False)
                    entries, characters = [], 0
            yield _Piece(reading, entries, problems, last=True, complete=not problems)

    def _with_response(self, entry: Entry) -> Entry:
        """Readers do not know which of an event's guests is the user."""
        if entry.event is None:
            return entry
        return replace(entry, event=entry.event.with_response(self._settings.config.me.owns))

    def _attributed(self, entry: Entry, mine: bool) -> Entry:
        """The user's own lines in a conversation are the user's word. Mail never is, whatever its From says."""
        if entry.voice is not Voice.OUTSIDE or entry.mail or entry.event:
            return entry
        me = self._settings.config.me
        if entry.author is None:
            own = mine
        else:
            named = folded(entry.author) == folded(me.name) or me.owns(entry.author)
            own = named and (mine or entry.kind == "message")
        return replace(entry, voice=Voice.USER) if own else entry


def source_name(path: Path) -> str:
    """One name for a file, however it was reached. Bytes that are not UTF-8 stay distinct as escapes."""
    return storable(str(path.resolve()).encode(errors="backslashreplace").decode())


def _giving_way(found: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    """Parsing never lets go of the interpreter by itself, so each keystroke would wait for it many times over."""
    since = time.perf_counter()
    for one in found:
        yield one
        if time.perf_counter() - since > _TURN_SECONDS:
            time.sleep(0)
            since = time.perf_counter()


def _mark(db: Db, name: str, local_only: bool, expected: bool = False) -> None:
    """What exists or is `expected` is marked even before anything has been read from it."""
    path = Path(name).expanduser()
    if name and path.exists():
        sources.ensure(db, source_name(path) + "/" * path.is_dir())
    elif expected:
        sources.ensure(db, name)
    for source in sources.matching(db, name):
        sources.set_local_only(db, source.name, local_only)


def _size(entry: Entry) -> int:
    return len(entry.text) + (len(entry.mail.quoted) if entry.mail else 0)


def _file_pieces(db: Db, pieces: list[_Piece], local_only: bool, between: Callable[[], None]) -> None:
    for piece in pieces:
        if piece.entries:
            piece.reading.file(db, piece.entries, between)
            if local_only:  # It may lie elsewhere, behind a link.
                sources.set_local_only(db, piece.reading.source, True)
        if piece.complete:
            piece.reading.finish(db)
        piece.reading.filed.ids.clear()


def _missing(db: Db, folder: Path) -> list[str]:
    """Files that are gone while their passages or coming events are still in recall. Mail and messages always stay."""
    gone = [name for name in sources.names_under(db, source_name(folder)) if not Path(name).exists()]
    numbered = ((name, sources.number_of(db, name) or 0) for name in gone)
    return [name for name, n in numbered if records.of_source(db, n, Layer.KNOWLEDGE) or records.coming_events(db, n)]
