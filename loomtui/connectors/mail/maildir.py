"""Mail in a local Maildir, as mbsync or offlineimap keep it. No message is moved or renamed."""

import mailbox
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from loomtui.connectors.mail.mailbox import BATCH, Fetched, Role
from loomtui.connectors.mail.options import MailOptions
from loomtui.connectors.protocol import Cursor, token
from loomtui.domain.errors import LoomError
from loomtui.domain.text import count
from loomtui.ingest import limits
from loomtui.ingest.mail.folders import is_discarded, is_sent_folder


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

    def save(self, role: Role, data: bytes) -> None:
        folder = self._special(role) or self._root / f"{'.' * _is_maildir(self._root)}{role.title()}"
        box = mailbox.Maildir(folder)
        name = box.add(data.replace(b"\r\n", b"\n"))
        (folder / "new" / name).rename(folder / "cur" / f"{name}:2,{'DS' if role == 'drafts' else 'S'}")

    def holds(self, role: Role, message_id: str) -> bool:
        header = re.compile(rb"(?im)^message-id:\s*" + re.escape(message_id.encode()))
        folder = self._special(role)
        for path in [*folder.glob("cur/*"), *folder.glob("new/*")] if folder else ():
            with path.open("rb") as file:
                if header.search(file.read(32_000)):
                    return True
        return False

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


def _fetch(path: Path, sent: bool) -> Fetched | None:
    try:
        with path.open("rb") as file:
            whole = path.stat().st_size <= limits.MESSAGE
            return Fetched(str(path), file.read() if whole else file.read(limits.MB), sent, whole=whole)
    except (FileNotFoundError, IsADirectoryError):
        return None  # A mail program has just renamed it; the next poll finds it.
