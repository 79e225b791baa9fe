"""The checkbox in one of the user's notes that a task came from."""

import re
from dataclasses import dataclass
from pathlib import Path

from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Layer
from loomtui.ingest.note_syntax import tasks_in
from loomtui.settings.paths import write_private
from loomtui.store import claims, records
from loomtui.store.db import Db

_PLAIN_NOTES = {".md", ".markdown", ".txt", ".org"}


@dataclass(frozen=True, slots=True)
class Box:
    path: Path
    open: str  # as it is written, from its mark on

    @property
    def ticked(self) -> str:
        return f"[x]{self.open[3:]}" if self.open.startswith("[") else f"DONE {self.open.partition(' ')[2]}"


def box_of(db: Db, task: str) -> Box | None:
    """If the note still had it open when it was last read."""
    for claim in claims.many(db, filter(IdKind.CLAIM.owns, [task])).values():
        wordings = claims.on_topic(db, claim.topic)  # The user may have reworded the task since.
        for record in records.many(db, [quote.record for one in wordings for quote in one.sources]).values():
            path = Path(record.source)
            if record.retired or record.layer is not Layer.KNOWLEDGE or path.suffix.lower() not in _PLAIN_NOTES:
                continue
            for box in tasks_in(record.text.splitlines(), record.meta.get("keywords")):
                if (
                    path.is_absolute()
                    and not box.closed
                    and any(one.text in (box.text, box.marked_up) for one in wordings)
                ):
                    return Box(path, box.written.rstrip())
    return None


def is_ticked(box: Box) -> bool:
    """Blocks."""
    try:
        return bool(_line(box.ticked).search(box.path.read_bytes()))
    except OSError:
        return False


def rewrite(path: Path, old: str, new: str) -> None:
    """Changes the one line that ends in `old`, and leaves every other byte of the file as it is. Blocks."""
    try:
        changed, found = _line(old).subn(lambda _: new.encode(), path.read_bytes())
        if found != 1:
            raise Refused(f"{path} no longer has exactly one such line in UTF-8. Edit it yourself.")
        mode = path.stat().st_mode
        write_private(path, changed)  # in one step, so that a crash cannot leave half a note
        path.chmod(mode)
    except OSError as error:
        raise LoomError(f"Cannot change {path}: {error.strerror}.") from error


def _line(ending: str) -> re.Pattern[bytes]:
    return re.compile(re.escape(ending.encode()) + rb"(?=[ \t]*\r?$)", re.MULTILINE)
