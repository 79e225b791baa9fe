"""What a query function is handed: one connection, inside one transaction."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar, overload

import msgspec

from loomtui.settings.clock import Clock

T = TypeVar("T")
Row = tuple[Any, ...]


class Db:
    """Parameters may be datetimes, which are stored as seconds since 1970. Only `store/` may call the SQL methods."""

    def __init__(self, connection: Any, clock: Clock) -> None:
        self.connection = connection
        self._clock = clock

    @property
    def now(self) -> datetime:
        return self._clock.now()

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows changed."""
        return int(self.connection.execute(sql, _bound(values)).rowcount)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, map(_bound, rows))

    def insert(self, table: str, **columns: object) -> int:
        """Returns the new row's number."""
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return int(self.connection.execute(sql, _bound(columns.values())).lastrowid)

    def update(self, table: str, id: int, /, **columns: object) -> None:
        self.run(f"UPDATE {table} SET {' = ?, '.join(columns)} = ? WHERE id = ?", *columns.values(), id)

    def rows(self, sql: str, *values: object) -> list[Row]:
        return list(self.stream(sql, *values))

    def stream(self, sql: str, *values: object) -> Iterable[Row]:
        cursor: Iterable[Row] = self.connection.execute(sql, _bound(values))
        return cursor

    def row(self, sql: str, *values: object) -> Row | None:
        return next(iter(self.stream(sql, *values)), None)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.stream(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        row = self.row(sql, *values)
        return row[0] if row else None

    @overload
    def time(self, seconds: float) -> datetime: ...
    @overload
    def time(self, seconds: None) -> None: ...
    def time(self, seconds: float | None) -> datetime | None:
        """A stored time, in the user's zone."""
        return None if seconds is None else datetime.fromtimestamp(seconds, self._clock.zone)

    def keyed_hash(self, *parts: object) -> bytes:
        """Recognises a text again without holding it, and means nothing outside this store."""
        return hashlib.blake2b(msgspec.json.encode(parts), key=self._hash_key, digest_size=16).digest()

    @cached_property
    def _hash_key(self) -> bytes:
        return bytes.fromhex(self.value("SELECT value ->> '$' FROM meta WHERE key = 'hash_key'"))


# `WHERE id IN {EACH}` with `to_json(ids)` takes a list of any length as one parameter.
EACH = "(SELECT value FROM json_each(?))"


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def from_json(text: str, shape: type[T]) -> T:
    return msgspec.json.decode(text, type=shape)


def _bound(values: Iterable[object]) -> list[object]:
    return [value.timestamp() if isinstance(value, datetime) else value for value in values]
