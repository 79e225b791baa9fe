"""Zip archives, read in place. Nothing is unpacked to disk, so a member's name can lead nowhere."""

import posixpath
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from loomtui.ingest import formats, limits
from loomtui.ingest.document import Document, Opener
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped, Unreadable
from loomtui.ingest.read import read_inside
from loomtui.ingest.walk import is_hidden

_ENCRYPTED = 1


def read(document: Document) -> Found:
    with _seekable(document) as file, ZipFile(file) as archive:
        members = archive.infolist()
        if len(members) > limits.MEMBERS:
            raise Unreadable(f"holds more than the limit of {limits.MEMBERS:,} files")
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise Unreadable("needs a password; unpack it yourself to read it")
        # A member never yields more than the size that it declares.
        document.allowance.spend(sum(member.file_size for member in members))
        wanted = []
        for member in members:
            path = PurePosixPath(_path(member))
            if member.is_dir() or is_hidden(path):
                continue
            if _worth_reading(path, partial(archive.open, member)):
                wanted.append(member)
            else:
                yield Skipped(f"{document.name}/{path}", formats.not_read(path))
        if not wanted:
            raise Unreadable("has no file in a format that can be read")
        for member in sorted(wanted, key=_path):
            name = _path(member)
            inside = document.inner(name, member.file_size, partial(archive.open, member))
            yield from read_inside(replace(inside, beside=partial(_open_beside, archive, name)), name)


def _seekable(document: Document) -> IO[bytes]:
    """Seeking backwards in a compressed member unpacks it again from its start."""
    return BytesIO(document.content(limits.BINARY)) if document.depth else document.open()


def _path(member: ZipInfo) -> str:
    return posixpath.normpath("/" + member.filename.replace("\\", "/")).lstrip("/")


def _worth_reading(path: PurePosixPath, open: Opener) -> bool:
    try:
        return formats.worth_reading(path, open)
    except (BadZipFile, NotImplementedError, EOFError):
        return True  # Reading it will name the fault.


def _open_beside(archive: ZipFile, member: str, name: str) -> IO[bytes]:
    return archive.open(posixpath.normpath(posixpath.join(posixpath.dirname(member), name)))
