"""Brings files and connectors' entries into memory. Text is searchable by keyword as each batch lands."""

import asyncio
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from loomtui.domain.errors import BadInput
from loomtui.domain.progress import Progress, Report, unreported
from loomtui.domain.records import Entry, Layer, Source
from loomtui.domain.text import count
from loomtui.ingest.problems import Problem
from loomtui.memory.file_pieces import FilePieces, Piece
from loomtui.memory.filing import Filed, Reading, file_entries
from loomtui.memory.giving_way import GivingWay
from loomtui.memory.source_names import is_gone, source_name
from loomtui.settings.settings import Settings
from loomtui.store import file_stamps, meta, records, sources
from loomtui.store.db import Db
from loomtui.store.store import Store

_UNFINISHED = "intake.unfinished"


@dataclass(slots=True)
class Ingested:
    """The counts are of records."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    failed: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)  # left out on purpose
    files: int = 0
    missing: int = 0  # files that were read from these folders before, and are gone
    not_in_sent: int = 0  # mails from the user's address that lie outside a sent folder, and so are not their word

    def __str__(self) -> str:
        counts = f"{count(self.added, 'record')} added, {self.updated:,} updated, {self.unchanged:,} unchanged"
        problems = f"; {count(len(self.failed), 'problem')}" if self.failed else ""
        problems += f"; {len(self.skipped):,} skipped, wholly or in part" if self.skipped else ""
        gone = (
            f" {count(self.missing, 'deleted file')} can still be recalled; see ingest --prune." if self.missing else ""
        )
        unproven = (
            f" Not in a sent folder, so not taken as your word: {count(self.not_in_sent, 'mail')} from your address."
            " If you wrote them, put them in a folder called Sent and read that."
        )
        return f"{count(self.files, 'file')}: {counts}{problems}.{gone}{unproven if self.not_in_sent else ''}"


class Intake:
    def __init__(self, settings: Settings, store: Store, giving_way: GivingWay) -> None:
        self._settings = settings
        self._store = store
        self._giving_way = giving_way
        self.readings = 0  # calls of `files` that are under way

    def give_way(self) -> None:
        """What 0.1.0 called `memory.giving_way.key_pressed`."""
        self._giving_way.key_pressed()

    async def add(self, source: str, entries: Sequence[Entry], also: Callable[[Db], object] | None = None) -> Filed:
        """File entries. `also` runs in the same transaction, so a cursor moves with its records or not at all."""

        def add_all(db: Db) -> Filed:
            filed = file_entries(db, source, map(self._with_response, entries))
            if also:
                also(db)
            return filed

        return await self._store.write(add_all)

    async def files(
        self,
        paths: Iterable[str | Path] | str | Path,
        report: Report = unreported,
        *,
        mine: bool = False,
        local_only: bool = False,
    ) -> Ingested:
        """Read files and folders. Cancelling keeps what has landed, and reading them again carries on from there.

        `mine` marks notes as the user's own word, and a note stays so when it is read again. `local_only` keeps these
        sources from every remote model.
        """
        result, stored, given = Ingested(), 0, _as_paths(paths)
        for path in filter(Path.exists, given) if local_only else ():
            await self._store.write(_mark, source_name(path), True)
        names = [source_name(path) for path in given]
        stamps, own = await self._store.read(file_stamps.under, names), await self._store.read(sources.own_notes, names)
        pieces = FilePieces(self._settings, stamps, lambda name: mine or name in own, self._giving_way.wait_in_thread)
        batches = pieces.batches(given)
        met: set[str] = set()
        # The next batch is parsed while this one is written.
        upcoming = asyncio.ensure_future(asyncio.to_thread(next, batches, None))
        self.readings += 1
        try:
            while batch := await upcoming:
                upcoming = asyncio.ensure_future(asyncio.to_thread(next, batches, None))
                await self._store.write(_file_pieces, batch, local_only, self._giving_way.wait_in_thread)
                for piece in batch:
                    stored += len(piece.entries)
                    _count(result, piece)
                    result.not_in_sent += sum(map(self._is_unproven, piece.entries))
                    if piece.last:
                        met.add(piece.source)
                report(Progress(f"Reading {Path(batch[-1].source).name}", stored))
        finally:
            self.readings -= 1
            upcoming.cancel()
        for folder in filter(Path.is_dir, given):
            result.missing += len(await self._store.read(_missing, folder, met))
        return result

    async def drop_missing(self, folder: str | Path) -> None:
        """Take out of recall the passages of files that are no longer in this folder."""

        def drop(db: Db) -> None:
            for name in _missing(db, Path(folder).expanduser()):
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

    def _is_unproven(self, entry: Entry) -> bool:
        """A copy that the user sent to their own inbox is no sign of a misplaced folder."""
        mail, owns = entry.mail, self._settings.config.me.owns
        if mail is None or mail.sent or entry.kind != "mail":
            return False
        return owns(mail.sender) and not any(map(owns, (*mail.to, *mail.cc)))

    def _with_response(self, entry: Entry) -> Entry:
        """Readers do not know which of an event's guests is the user."""
        if entry.event is None:
            return entry
        return replace(entry, event=entry.event.with_response(self._settings.config.me.owns))


def _as_paths(paths: Iterable[str | Path] | str | Path) -> list[Path]:
    given = [paths] if isinstance(paths, str | Path) else list(paths)  # Read letter by letter, a path would yield "/".
    if "" in given:  # It would stand for the whole working folder.
        raise BadInput("A path cannot be empty.")
    return [Path(path).expanduser() for path in given]


def _count(result: Ingested, piece: Piece) -> None:
    result.failed += piece.problems
    result.skipped += piece.skipped
    result.files += piece.last
    if piece.last and piece.reading:
        result.added += piece.reading.filed.added
        result.updated += piece.reading.filed.updated
        result.unchanged += piece.reading.filed.unchanged
    elif piece.stamp:
        result.unchanged += piece.stamp.records


def _mark(db: Db, name: str, local_only: bool, expected: bool = False) -> None:
    """What exists or is `expected` is marked even before anything has been read from it."""
    for source in sources.expected(db, name, source_name(Path(name).expanduser()), anyway=expected):
        sources.set_local_only(db, source.name, local_only)


def _file_pieces(db: Db, pieces: list[Piece], local_only: bool, between: Callable[[], None]) -> None:
    for piece in pieces:
        reading = piece.reading
        if reading and piece.entries:
            reading.file(db, piece.entries, between)
        if local_only and (piece.entries or piece.stamp):  # It may lie elsewhere, behind a link.
            sources.set_local_only(db, piece.source, True)
        if reading and piece.last:
            reading.correct(db)
            if not piece.problems:
                reading.finish(db)
            if piece.stamp and (number := sources.number_of(db, piece.source)):
                file_stamps.put(db, number, piece.stamp._replace(records=reading.held))
        if reading:
            reading.filed.ids.clear()


def _missing(db: Db, folder: Path, met: Container[str] = ()) -> list[str]:
    """Files that are gone while their passages or coming events are still in recall. Mail and messages always stay."""
    gone = [name for name in sources.names_under(db, source_name(folder)) if name not in met and is_gone(name)]
    numbered = ((name, sources.number_of(db, name) or 0) for name in gone)
    return [name for name, n in numbered if records.of_source(db, n, Layer.KNOWLEDGE) or records.coming_events(db, n)]
