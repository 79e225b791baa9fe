"""What the loop's strategies made of each mail."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime

from loomtui.domain.ids import IdKind
from loomtui.domain.readings import Needs
from loomtui.domain.triage import StrategyVerdict
from loomtui.store import records
from loomtui.store.db import EACH, Db


def many(db: Db, ids: Iterable[str]) -> dict[str, StrategyVerdict]:
    columns = "record, reader, rules, strategy, needs, priority, why, forward_to"
    rows = db.stream(f"SELECT {columns} FROM strategy_verdicts WHERE record IN {EACH}", records.numbers(ids))
    return {
        IdKind.RECORD.of(row[0]): StrategyVerdict(row[1], row[2], row[3], row[4] and Needs(row[4]), *row[5:])
        for row in rows
    }


def unruled(db: Db, start: datetime, end: datetime, rules: str) -> set[str]:
    """The received mail whose present reading these rules have not been shown."""
    found = db.column(
        """SELECT r.id FROM records r JOIN readings g ON g.record = r.id
           LEFT JOIN strategy_verdicts v ON v.record = r.id
           WHERE r.kind = 'mail' AND r.time BETWEEN ? AND ? AND NOT r.retired AND r.voice != 'user'
               AND (v.rules IS NOT ? OR v.reader != g.reader)""",
        *(start, end, rules),
    )
    return set(map(IdKind.RECORD.of, found))


def quieted(db: Db) -> set[str]:
    """The mail of which a strategy says that it needs nothing."""
    found = db.column("SELECT record FROM strategy_verdicts WHERE strategy IS NOT NULL AND needs = 'nothing'")
    return set(map(IdKind.RECORD.of, found))


def put(db: Db, verdicts: dict[str, StrategyVerdict]) -> None:
    for id in records.many(db, verdicts):  # One may have been forgotten while the strategies ran.
        number = IdKind.RECORD.number(id)
        db.run("DELETE FROM strategy_verdicts WHERE record = ?", number)
        db.insert("strategy_verdicts", record=number, **asdict(verdicts[id]))


def exist(db: Db) -> bool:
    return bool(db.value("SELECT 1 FROM strategy_verdicts LIMIT 1"))


def clear(db: Db) -> None:
    db.run("DELETE FROM strategy_verdicts")
