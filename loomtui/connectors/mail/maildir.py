"""Mail in a local Maildir, as mbsync or offlineimap keep it. Reading moves and renames nothing."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from loomtui.connectors.mail.mailbox import BATCH, Fetched, Role
from loomtui.connectors.mail.options import MailOptions
from loomtui.connectors.protocol import Cursor, token
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count
from loomtui.ingest import limits
from loomtui.ingest.mail.folders import is_discarded, is_sent_folder

_ID_HEADER = re.compile(rb"(?im)^message-id:\s*(<[^<>\s]+>)")


class Maildir:
    def __init__(self, options: MailOptions) -> None:
        self._options = options
        self._root = Path(options.maildir).expanduser()

    def describe(self) -> str:
        sizes = (f"{folder.name} ({count(len(_messages(folder)), 'message')})" for folder in self._folders())
        return f"Found {', '.join(sizes)}."

    def news(self, cursor: Cursor, now: datetime) -> Iterator[tuple[list[Fetched], Cursor]]:
        # File times cannot be a cursor, since sync programs set them to a mail's own date.
        present = {
            token(ascii((folder.name, path.name.partition(":")[0])))[:12]: (path, sent)
            for folder, sent in self._folders().items()
            for path in _messages(folder)
        }
        seen = set(cursor.get("seen", ())) & present.keys()
        batch: list[Fetched] = []
        size = 0
        for key, (path, sent) in present.items():
            if key not in seen and (fetched := _fetch(path, sent)):
                seen.add(key)
                batch.append(fetched)
                size += len(fetched.data)
                # The cursor is written with every batch, so batches grow with it.
                if len(batch) >= max(BATCH, len(seen) // 50) or size > limits.MESSAGE:
                    yield batch, {"seen": list(seen)}
                    batch, size = [], 0
        yield batch, {"seen": list(seen)}

    def inbox_headers(self, since: datetime) -> Iterator[bytes]:
        for folder in (folder for folder, sent in self._folders().items() if not sent):
            for path in _messages(folder):
                # A file's time is its mail's date or later.
                if path.stat().st_mtime >= since.timestamp():
                    with path.open("rb") as file:
                        yield file.read(32_000)

    def save(self, role: Role, data: bytes) -> None:
        folder = self._special(role) or self._new_folder(role.title())
        box = mailbox.Maildir(folder)
        name = box.add(data.replace(b"\r\n", b"\n"))
        (folder / "new" / name).rename(folder / "cur" / f"{name}:2,{'DS' if role == 'drafts' else 'S'}")

    def holds(self, role: Role, message_id: str) -> bool:
        return any(_having(self._special(role), [message_id]))

    def original(self, message_id: str) -> bytes | None:
        for folder in (*self._folders(), self._archive()):
            for _, path in _having(folder, [message_id]):
                return path.read_bytes()
        return None

    def in_inbox(self, message_ids: list[str]) -> set[str]:
        return {id for id, _ in _having(self._find("INBOX"), message_ids)}

    def archive(self, message_ids: list[str], *, back: bool = False) -> list[str]:
        if (inbox := self._find("INBOX")) is None:
            raise LoomError(f"{self._root} has no inbox.")
        archive = self._archive() or self._new_folder("Archive")
        mailbox.Maildir(archive)  # which makes it if need be
        source, target = (archive, inbox) if back else (inbox, archive)
        found = list(_having(source, message_ids))
        for _, path in found:
            # mbsync writes a mail's number in its folder into the name, and stops at one from another folder.
            path.rename(target / path.parent.name / re.sub(r",U=\d+", "", path.name))
        return list(dict.fromkeys(id for id, _ in found))

    def _archive(self) -> Path | None:
        return self._find("Archive") or self._find("Archives")

    def _new_folder(self, name: str) -> Path:
        return self._root / f"{'.' * _is_maildir(self._root)}{name}"

    def _folders(self) -> dict[Path, bool]:
        sent = self._special("sent")
        folders = {sent: True} if sent else {}
        for name in self._options.folders:
            if not (folder := self._find(name)):
                raise LoomError(f"{self._root} has no Maildir folder {name}, with `cur` and `new` inside it.")
            folders.setdefault(folder, False)
        return folders

    def _find(self, name: str) -> Path | None:
        """Either the root is the inbox and its folders start with a dot, or they all lie side by side."""
        places = [self._root / name, self._root / name.title(), self._root / f".{name}"]
        return next(filter(_is_maildir, [self._root, *places] if name.upper() == "INBOX" else places), None)

    def _special(self, role: Role) -> Path | None:
        if role == "drafts":
            return self._find(self._options.drafts_folder or "Drafts")
        if self._options.sent_folder:
            return self._find(self._options.sent_folder)
        return next(
            (box for box in sorted(self._root.glob("*")) if is_sent_folder(box.name) and _is_maildir(box)), None
        )


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _messages(folder: Path) -> list[Path]:
    paths = sorted(path for part in ("cur", "new") for path in (folder / part).iterdir())
    return [path for path in paths if not path.name.startswith(".") and not is_discarded(path.name)]


def _having(folder: Path | None, message_ids: list[str]) -> Iterator[tuple[str, Path]]:
    """The mails in this folder that have one of these ids."""
    for path in [*folder.glob("cur/*"), *folder.glob("new/*")] if folder else ():
        with suppress(FileNotFoundError, IsADirectoryError), path.open("rb") as file:
            header = _ID_HEADER.search(file.read(32_000))
            if header and (id := header[1].decode(errors="replace")) in message_ids:
                yield id, path


def _fetch(path: Path, sent: bool) -> Fetched | None:
    try:
        with path.open("rb") as file:
            whole = path.stat().st_size <= limits.MESSAGE
            return Fetched(str(path), file.read() if whole else file.read(limits.MB), sent, whole=whole)
    except (FileNotFoundError, IsADirectoryError):
        return None  # A mail program has just renamed it; the next poll finds it.
