"""The whole store as JSON Lines, and back. The format is described in docs/your-data.md."""

import base64
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import sqlcipher3

from loomtui.domain.errors import BadInput
from loomtui.store import index
from loomtui.store.db import Db
from loomtui.store.migrate import migrate, migrations, version_of

# Indexes are made again after an import, and secrets never leave.
_LEFT_OUT = {"erasable", "item_changes", "items", "secrets", "sketches", "unembedded", "vectors"}
_LONGEST_LINE = 256 * 2**20


class _Header(msgspec.Struct):
    loomtui_export: int
    store_format: int


class _Line(msgspec.Struct, omit_defaults=True):
    table: str | None = None
    row: dict[str, Any] | None = None
    rows: int | None = None  # on the last line only, so that a file that was cut short is noticed


def _tables(db: Db) -> dict[str, list[str]]:
    """The columns of each table. `sqlite_sequence` comes last, because filling the others changes it."""
    names = db.column("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' ORDER BY name")
    kept = [name for name in names if name not in _LEFT_OUT and not name.startswith("sqlite_")]
    return {name: db.column("SELECT name FROM pragma_table_info(?)", name) for name in [*kept, "sqlite_sequence"]}


def dump(db: Db, out: BinaryIO) -> dict[str, int]:
    """Returns how many rows each table had."""
    encode, counts = msgspec.json.Encoder().encode, Counter[str]()
    out.write(encode(_Header(1, version_of(db.connection))) + b"\n")
    for table, columns in _tables(db).items():
        for row in db.stream(f'SELECT * FROM "{table}"'):
            values = ({"base64": value} if isinstance(value, bytes) else value for value in row)
            out.write(encode(_Line(table, dict(zip(columns, values, strict=True)))) + b"\n")
            counts[table] += 1
    out.write(encode(_Line(rows=counts.total())) + b"\n")
    return dict(counts)


def load(db: Db, path: Path) -> dict[str, int]:
    """Fill an empty file at the export's own format, then migrate it as any store of that age would be."""
    lines = _lines(path)
    try:
        header = msgspec.json.decode(next(lines, (0, b""))[1], type=_Header)
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is not from `loomtui export`. Other files are read with `loomtui ingest`.") from None
    if header.loomtui_export != 1 or not 0 < header.store_format <= max(migrations()):
        raise BadInput(f"{path} was written by a newer loomtui. Upgrade to import it.")
    migrate(db.connection, lambda: None, up_to=header.store_format)
    db.run("PRAGMA foreign_keys = OFF")
    db.run("BEGIN")
    counts = _fill(db, path, lines)
    db.run("COMMIT")
    migrate(db.connection, lambda: None)
    db.run("BEGIN")
    index.rebuild(db)
    db.run("COMMIT")
    return counts


def _fill(db: Db, path: Path, lines: Iterator[tuple[int, bytes]]) -> dict[str, int]:
    # The rows that triggers would add are in the export already.
    triggers = db.rows("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'")
    for name, _ in triggers:
        db.run(f'DROP TRIGGER "{name}"')
    tables, counts, promised = _tables(db), Counter[str](), None
    for number, text in lines:
        try:
            line = msgspec.json.decode(text, type=_Line)
            if line.table is None or line.row is None:
                promised = line.rows
                continue
            if set(line.row) != set(tables[line.table]):
                raise ValueError(f"these are not the columns of {line.table}")
            if not counts[line.table]:
                db.run(f'DELETE FROM "{line.table}"')  # what the migrations put there
            values = [_value(line.row[column]) for column in tables[line.table]]
            db.run(f'INSERT INTO "{line.table}" VALUES ({", ".join("?" * len(values))})', *values)
        except (ValueError, KeyError, OverflowError, RecursionError, sqlcipher3.IntegrityError) as error:
            raise BadInput(f"{path}, line {number}, cannot be imported ({error}). Nothing was changed.") from None
        counts[line.table] += 1
    if promised != counts.total():
        raise BadInput(f"{path} is incomplete: it was cut short or has lost lines. Nothing was changed.")
    for _, sql in triggers:
        db.run(sql)
    return dict(counts)


def _value(value: object) -> object:
    match value:
        case {"base64": str(text)}:
            return base64.b64decode(text, validate=True)
        case dict() | list():
            raise ValueError("a value is neither text, a number nor base64")
    return value


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Also as a Windows shell saves it: with a byte-order mark, as UTF-16, or with other line ends."""
    try:
        with path.open("rb") as raw:
            encoding = "utf-16" if raw.read(2) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        with path.open(encoding=encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                if line.strip():
                    yield number, line.encode()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text, so it is not a whole export. Nothing was changed.") from None
