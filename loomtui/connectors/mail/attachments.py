"""The files that go with a mail. The functions block."""

import mimetypes
from collections.abc import Iterable
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path

from loomtui.domain.errors import BadInput
from loomtui.domain.text import one_line

MOST_BYTES = 25_000_000  # in all; few mail servers take more


def checked(paths: Iterable[str]) -> tuple[str, ...]:
    """Their full paths, each once. Raises if one cannot be read, or if together they are too large."""
    found, size = {}, 0
    for typed in paths:
        try:
            path = Path(typed).expanduser().absolute()
            if not path.is_file():
                raise BadInput(f"Cannot attach {one_line(typed)}: there is no such file.")
            path.open("rb").close()
            size += path.stat().st_size
        except (OSError, RuntimeError, ValueError) as error:
            raise BadInput(f"Cannot attach {one_line(typed)}: {getattr(error, 'strerror', error)}.") from None
        found[str(path)] = path
    if size > MOST_BYTES:
        raise BadInput(f"The attachments come to {size / 1e6:.0f} MB, and the limit is {MOST_BYTES / 1e6:.0f} MB.")
    return tuple(found)


def attach_files(mail: EmailMessage, paths: Iterable[str]) -> None:
    for path in map(Path, checked(paths)):
        kind, encoding = mimetypes.guess_type(path.name)
        _attach(mail, path.read_bytes(), None if encoding else kind, path.name)


def attach_those_of(mail: EmailMessage, original: bytes) -> None:
    """For a forward: every file that came with the original."""
    for part in message_from_bytes(original, policy=policy.default).walk():
        name, data = part.get_filename(), part.get_payload(decode=True)
        if name and isinstance(data, bytes):
            _attach(mail, data, part.get_content_type(), name)


def _attach(mail: EmailMessage, data: bytes, kind: str | None, name: str) -> None:
    # A message may not be sent in base64, which is the only encoding that keeps every byte.
    if kind is None or kind.startswith(("message/", "multipart/")):
        kind = "application/octet-stream"
    maintype, _, subtype = kind.partition("/")
    mail.add_attachment(data, maintype=maintype, subtype=subtype, filename=one_line(name))
