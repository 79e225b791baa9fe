"""What each file held when it was last read to its end."""

from typing import NamedTuple

from loomtui.store.db import Db, from_json, to_json


class Stamp(NamedTuple):
    digest: bytes
    records: int
    skipped: list[tuple[str, str]]
    day: str | None


def under(db: Db, names: list[str]) -> dict[str, Stamp]:
    """Those of these files, and of the files in these folders."""
    found = {}
    for name in names:
        rows = db.stream(
            """SELECT s.name, digest, records, skipped, day FROM sources s JOIN file_stamps ON source = s.id
               WHERE s.name = ?1 OR s.name BETWEEN ?1 || '/' AND ?1 || '0'""",  # "0" is the character after "/".
            name,
        )
        for file, digest, records, skipped, day in rows:
            found[file] = Stamp(digest, records, from_json(skipped, list[tuple[str, str]]), day)
    return found


def put(db: Db, source: int, stamp: Stamp) -> None:
    values = (source, stamp.digest, stamp.records, to_json(stamp.skipped), stamp.day)
    db.run("INSERT OR REPLACE INTO file_stamps VALUES (?, ?, ?, ?, ?)", *values)


def drop(db: Db, source: int) -> None:
    db.run("DELETE FROM file_stamps WHERE source = ?", source)
