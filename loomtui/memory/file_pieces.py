"""Reads files into pieces that are small enough for one transaction. Runs on a thread, and never touches the store."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from loomtui import __version__
from loomtui.domain.records import Entry, Voice
from loomtui.domain.text import count, folded
from loomtui.ingest.problems import Problem, Skipped
from loomtui.memory.filing import Reading
from loomtui.memory.source_names import escaped, source_name
from loomtui.settings.folders import project_of_folder
from loomtui.settings.settings import Settings
from loomtui.store.file_stamps import Stamp

_BATCH_ENTRIES = 1000
_BATCH_CHARACTERS = 4_000_000
_TURN_SECONDS = 0.0005
_CHUNK = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Piece:
    """Some of a file's entries. The last piece also says how reading the file went."""

    source: str
    reading: Reading | None = None  # None if there is nothing to file
    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    last: bool = False
    stamp: Stamp | None = None  # with no reading, the one that still holds


class FilePieces:
    """`is_mine` picks the user's own notes. `pause` is called after each entry, to let others go first."""

    def __init__(
        self, settings: Settings, stamps: dict[str, Stamp], is_mine: Callable[[str], bool], pause: Callable[[], None]
    ) -> None:
        self._clock, self._config, self._me = settings.clock, settings.config, settings.config.me
        self._stamps = stamps
        self._is_mine = is_mine
        self._pause = pause
        self._today = self._clock.now().date().isoformat()
        # All besides a file's name and bytes that decides what is made of it.
        self._conditions = ascii((__version__, self._me, str(self._clock.zone)))

    def batches(self, paths: list[Path]) -> Iterator[list[Piece]]:
        """Small files share a transaction, and a large one takes several."""
        batch: list[Piece] = []
        entries = characters = 0
        for piece in self._pieces(paths):
            batch.append(piece)
            entries += len(piece.entries) + 1
            characters += sum(map(_size, piece.entries))
            if entries >= _BATCH_ENTRIES or characters >= _BATCH_CHARACTERS:
                yield batch
                batch, entries, characters = [], 0, 0
        if batch:
            yield batch

    def _pieces(self, paths: list[Path]) -> Iterator[Piece]:
        from loomtui.ingest.walk import walk

        for path in walk(paths, with_skipped=True):
            if isinstance(path, Skipped):
                yield Piece(path.path, skipped=_tallied([path]))
            elif isinstance(path, Problem):
                yield Piece(path.path, problems=[path])
            else:
                source, digest = source_name(path), self._digest(path)
                stamp = self._stamps.get(source)
                if stamp and stamp.digest == digest and stamp.day in (None, self._today):
                    yield Piece(source, skipped=[Problem(*noted) for noted in stamp.skipped], last=True, stamp=stamp)
                else:
                    yield from self._read(path, source, digest)

    def _read(self, path: Path, source: str, digest: bytes | None) -> Iterator[Piece]:
        from loomtui.ingest.apart import read_apart

        reading = Reading(source, whole=True)
        entries: list[Entry] = []
        problems: list[Problem] = []
        skipped: list[Skipped] = []
        characters, day = 0, None
        for found in _giving_way(read_apart(path, self._clock.zone, self._clock.now())):
            self._pause()
            if isinstance(found, Skipped):
                skipped.append(found)
            elif isinstance(found, Problem):
                problems.append(found)
            else:
                if found.event and found.event.recurring:
                    day = self._today  # Tomorrow the series reaches a day further.
                entries.append(self._attributed(found, self._is_mine(source)))
                characters += _size(found)
                if len(entries) >= _BATCH_ENTRIES or characters >= _BATCH_CHARACTERS:
                    yield Piece(source, reading, entries)
                    entries, characters = [], 0
        reading.discarded = {one.source_id for one in skipped if one.source_id}
        tallied = _tallied(skipped)
        # The file may have been saved again while it was being read.
        settled = digest and not problems and digest == self._digest(path)
        stamp = Stamp(digest, 0, [(one.path, one.reason) for one in tallied], day) if digest and settled else None
        yield Piece(source, reading, entries, problems, tallied, last=True, stamp=stamp)

    def _digest(self, path: Path) -> bytes | None:
        """None for a file that must always be read, as a day of a Slack export, whose names are in another file."""
        digest = hashlib.sha256(f"{self._conditions}{self._is_mine(source_name(path))}{str(path)!a}".encode())
        try:
            if (path.suffix == ".json" and path.name[0].isdigit()) or not path.is_file():
                return None
            with path.open("rb", buffering=0) as file:
                while chunk := file.read(_CHUNK):
                    digest.update(chunk)
        except OSError:
            return None  # Reading it will name the fault.
        return digest.digest()

    def _attributed(self, entry: Entry, mine: bool) -> Entry:
        """The user's own lines in a conversation are the user's word. Mail never is, whatever its From says."""
        if entry.event:
            return replace(entry, event=entry.event.with_response(self._me.owns))
        if entry.kind == "coding" and isinstance(folder := entry.meta.get("folder"), str):
            project = project_of_folder(Path(folder), self._config)
            return replace(entry, meta={"folder": folder, "project": project} if project else {})
        if entry.voice is not Voice.OUTSIDE or entry.mail or entry.kind in ("quoted", "forwarded"):
            return entry
        if entry.author is None:
            own = mine and not (entry.thread or "").startswith("transcript-")  # Anyone may be speaking.
        else:
            name = " ".join(reversed(entry.author.split(", ", 1)))  # "Rivera, Sam"
            named = folded(self._me.name) in (folded(entry.author), folded(name)) or self._me.owns(entry.author)
            own = named and (mine or entry.kind == "message")
        return replace(entry, voice=Voice.USER) if own else entry


def _tallied(skipped: list[Skipped]) -> list[Problem]:
    """One line for all the parts of a file that were left out for one reason."""
    tally = Counter((escaped(one.path), one.part, escaped(one.reason)) for one in skipped)
    return [
        Problem(path, f"{count(number, part)}: {'each' if number > 1 else 'it'} {reason}" if part else reason)
        for (path, part, reason), number in tally.items()
    ]


def _size(entry: Entry) -> int:
    return len(entry.text) + (len(entry.mail.quoted) if entry.mail else 0)


def _giving_way(found: Iterator[Entry | Problem]) -> Iterator[Entry | Problem]:
    """Parsing never lets go of the interpreter by itself, so each keystroke would wait for it many times over."""
    since = time.perf_counter()
    for one in found:
        yield one
        if time.perf_counter() - since > _TURN_SECONDS:
            time.sleep(0)
            since = time.perf_counter()
