"""Brings a store up to this release's format. `PRAGMA user_version` is the number of its last migration."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import sqlcipher3

from loomtui.store.errors import StoreError

FOLDER = Path(__file__).with_name("migrations")


def migrations() -> dict[int, Path]:
    return {int(path.name[:4]): path for path in sorted(FOLDER.glob("[0-9][0-9][0-9][0-9]_*.sql"))}


def version_of(connection: Any) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: Any, back_up: Callable[[], object], *, up_to: int | None = None) -> None:
    """All steps are one transaction, so a crash leaves the store at the version that it had."""
    steps = migrations()
    version, target = version_of(connection), up_to or max(steps)
    if version > target:
        raise StoreError(
            f"This store was written by a newer loomtui (format {version}; this one reads up to {target}). "
            "It is untouched. Upgrade loomtui to open it."
        )
    if 0 < version < target:
        back_up()
    connection.execute("PRAGMA journal_mode = WAL")  # A copy that has become the store lacks it too.
    if version == target:
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        for number in range(version_of(connection) + 1, target + 1):
            for statement in _statements(steps[number].read_text("utf-8")) if number in steps else ():
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {target}")
        connection.execute("COMMIT")
    finally:
        connection.rollback()


def _statements(script: str) -> list[str]:
    """`executescript` would commit first, so the script is run statement by statement."""
    statements, pending = [], ""
    for piece in script.split(";"):
        pending += f"{piece};"
        if sqlcipher3.complete_statement(pending):
            statements.append(pending)
            pending = ""
    return statements
