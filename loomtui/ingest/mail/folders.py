"""What the place of a mail says about it: sent by the user, never sent, or thrown away."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePath

from loomtui.ingest.mail.phrases import FOLDERS

SENT = "sent"
# The folders whose mail is not read, and how to name a mail from each.
LEFT_OUT = {"spam": "is spam", "trash": "was deleted", "drafts": "is an unsent draft"}

_MAILBOX_SUFFIX = re.compile(r"(?i)(?:-\d+)?\.(?:mbox|mbx|sbd)$")
_IMAP_ESCAPE = re.compile(r"&([A-Za-z\d+,]+)-")


def role_of_labels(labels: Iterable[str]) -> str | None:
    """A sent mail that was then deleted counts as deleted."""
    roles = {FOLDERS.get(unicodedata.normalize("NFC", label).strip().replace("_", " ").casefold()) for label in labels}
    return next((role for role in (*LEFT_OUT, SENT) if role in roles), None)


def role_of_folder(name: str) -> str | None:
    """Also knows `.Sent`, `INBOX.Sent`, `[Gmail]/Sent Mail` and IMAP's spelling of letters beyond ASCII."""
    name = _IMAP_ESCAPE.sub(lambda run: f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace"), name)
    return role_of_labels([re.split(r"[./]", _MAILBOX_SUFFIX.sub("", name))[-1]])


def role_of_file(path: PurePath) -> str | None:
    """For a file that holds one mail: by its Maildir flags, or by the folder that it lies in."""
    if path.parent.name in ("cur", "new"):
        return _role_of_flags(path.name) or role_of_folder(path.parent.parent.name)
    # Apple Mail keeps its messages several levels below the mailbox.
    mailbox = next((folder for folder in path.parents if folder.suffix == ".mbox"), path.parent)
    return role_of_folder(mailbox.name)


def is_sent_folder(name: str) -> bool:
    return role_of_folder(name) == SENT


def is_discarded(maildir_name: str) -> bool:
    """Whether a Maildir message is flagged as a draft or as deleted."""
    return _role_of_flags(maildir_name) is not None


def _role_of_flags(maildir_name: str) -> str | None:
    flag = re.search(r"[:;!]2,[A-Z]*?([DT])", maildir_name)
    return {"D": "drafts", "T": "trash"}[flag[1]] if flag else None
