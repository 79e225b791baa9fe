"""A folder of notes and documents, read again wherever it has changed."""

from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from loomtui.connectors.blocking import in_thread
from loomtui.connectors.protocol import Batch, Connector, Cursor, Files, Options, ask, file_name, note, token
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count, one_line, storable
from loomtui.ingest.problems import Problem
from loomtui.settings.paths import write_private

_BATCH = 500  # files


class FolderOptions(Options, frozen=True, kw_only=True):
    path: Annotated[str, ask("The folder to watch", "~/notes", min_length=1)]
    mine: Annotated[bool, ask("Are these notes your own word? Then a decision in them counts as yours", "no")] = False
    notes: Annotated[str, note("The subfolder for notes that loomtui writes")] = "loomtui"


class FolderConnector(Connector[FolderOptions]):
    about = "Notes and documents in a folder or vault; writes notes"
    options_type = FolderOptions

    @property
    def actions(self) -> frozenset[str]:
        return frozenset({"note.write"})

    async def test(self) -> str:
        versions, _ = await in_thread(self._scan)
        return f"Found {count(len(versions), 'file')} to read in {self._folder()}."

    async def poll(self, cursor: Cursor) -> AsyncIterator[Batch]:
        versions, problems = await in_thread(self._scan)
        known = set(cursor.get("versions", ()))
        changed = [version for version in versions if version not in known]
        for start in range(0, len(changed), _BATCH):
            part = changed[start : start + _BATCH]
            known.update(part)
            files = Files([versions[version] for version in part], self.options.mine)
            yield Batch((), {"versions": list(known)}, files=files)
        # Pruning comes last, so that a file which only moved has been found in its new place.
        prune = self._folder() if known - versions.keys() else None
        yield Batch((), {"versions": list(versions)}, problems, files=Files((), prune=prune))

    async def act(self, action: Action, key: str) -> Receipt:
        path, text = self._note(action, key)
        if not await in_thread(path.exists):
            await in_thread(write_private, path, text)
        return Receipt(Outcome.UNVERIFIED, f"Wrote {path}.", reference=str(path))

    async def verify(self, action: Action, key: str) -> Receipt:
        path, text = self._note(action, key)
        if not await in_thread(path.exists):
            return Receipt(Outcome.FAILED, f"There is no {path}.", recovery="Approve it again.")
        same = await in_thread(path.read_bytes) == text.encode()
        detail = "Read it back: it holds the approved text." if same else "It is there, and has been edited since."
        return Receipt(Outcome.VERIFIED, detail, reference=str(path))

    def _folder(self) -> Path:
        # An unmounted drive must not pass for a folder that was emptied.
        if not (folder := Path(self.options.path).expanduser()).is_dir():
            raise LoomError(f"There is no folder {folder}.")
        return folder

    def _scan(self) -> tuple[dict[str, Path], list[Problem]]:
        """Each file under a name that changes whenever the file does."""
        from loomtui.ingest.walk import walk

        versions, problems = {}, []
        own = self._folder() / self.options.notes
        for path in walk([self._folder()]):
            if isinstance(path, Problem):
                problems.append(path)
            elif not _is_own(path, own):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    versions[token(ascii((str(path), status.st_mtime_ns, status.st_size)))[:12]] = path
        return versions, problems

    def _note(self, action: Action, key: str) -> tuple[Path, str]:
        title = one_line(str(action.payload.get("title") or "Note"))
        path = self._folder() / self.options.notes / f"{file_name(title)} (loomtui {token(key)[:6]}).md"
        return path, storable(f"# {title}\n\n{str(action.payload.get('body') or '').strip()}\n")


def _is_own(path: Path, notes: Path) -> bool:
    """A note that loomtui wrote came from memory, and memory must not feed on itself."""
    return path.parent == notes and " (loomtui " in path.name
