"""Each connector's cursor and health."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from loomtui.domain.records import Record
from loomtui.store import records
from loomtui.store.db import EACH, Db, from_json, to_json


@dataclass(frozen=True, slots=True)
class State:
    cursor: dict[str, Any] = field(default_factory=dict)
    last_sync: datetime | None = None
    error: str | None = None
    failures: int = 0
    retry_at: datetime | None = None
    skipped: str | None = None


def get(db: Db, name: str, setup: object) -> State:
    """A cursor means nothing on another server or folder, so other settings start afresh."""
    row = db.row(
        "SELECT cursor, last_sync, error, failures, retry_at, skipped FROM connectors WHERE name = ? AND setup = ?",
        name,
        db.keyed_hash(setup),
    )
    if row is None:
        return State()
    return State(from_json(row[0], dict), db.time(row[1]), row[2], row[3], db.time(row[4]), row[5] or None)


def put(db: Db, name: str, setup: object, state: State) -> None:
    health = (state.last_sync, state.error, state.failures, state.retry_at, state.skipped)
    db.run(
        "INSERT OR REPLACE INTO connectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        name,
        db.keyed_hash(setup),
        to_json(state.cursor),
        *health,
    )


def delete(db: Db, name: str) -> None:
    db.run("DELETE FROM connectors WHERE name = ?", name)


def standing(db: Db, source: str, source_ids: list[str]) -> list[Record]:
    return records.select(db, f"s.name = ? AND r.source_id IN {EACH} AND NOT r.retired", source, to_json(source_ids))
