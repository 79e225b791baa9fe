"""Small named values, such as cursors and the time of the last tick. Any JSON value will do."""

from typing import Any

import msgspec

from loomtui.store.db import Db, to_json


def get(db: Db, key: str, default: Any = None) -> Any:
    stored = db.value("SELECT value FROM meta WHERE key = ?", key)
    return default if stored is None else msgspec.json.decode(stored)


def put(db: Db, key: str, value: object) -> None:
    if value is None:
        db.run("DELETE FROM meta WHERE key = ?", key)
    else:
        db.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, to_json(value))
