"""SQLite's failures in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlcipher3

from loomtui.domain.errors import BadInput, LoomError


class StoreError(LoomError):
    pass


class KeyProblem(StoreError):
    """The store's key is missing or wrong. Nothing was created or changed."""


RESTORE = "`loomtui restore` brings back a backup."
_DAMAGED = f"The store {{path}} is damaged. {RESTORE}"
_CAUSES = {
    "disk is full": "The disk that holds {path} is full. The last change was not saved; all before it is safe.",
    "disk I/O error": "Cannot write {path}: the disk is full or failing. The last change was not saved.",
    "readonly database": "Cannot write {path}: the file or its folder is read-only.",
    "unable to open": "Cannot open {path}: its folder is read-only or out of reach.",
    "is locked": "Another program has kept {path} busy for minutes. Close it and try again.",
    "disk image is malformed": _DAMAGED,
    "malformed database schema": _DAMAGED,
    "not a database": _DAMAGED,
    "SQL logic error": _DAMAGED,  # how SQLCipher reports a page that fails its checksum
}


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlcipher3.Error as error:
        for sign, message in _CAUSES.items():
            if sign in str(error):
                raise StoreError(message.format(path=path)) from error
        raise
    except MemoryError as error:  # SQLCipher's answer to every write once a page has failed its checksum
        raise StoreError(f"The store {path} is damaged, or memory ran out. `loomtui doctor` tells which.") from error
    except UnicodeEncodeError as error:
        raise BadInput("That text is not valid Unicode. Check the encoding of your terminal or file.") from error
