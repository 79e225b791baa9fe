"""Runs. They hold no text."""

from datetime import datetime

from loomtui.domain.ids import IdKind
from loomtui.domain.runs import RunEntry
from loomtui.store import audit
from loomtui.store.db import Db


def begin(db: Db, trigger: str, actor: str, dry: bool) -> RunEntry:
    id = IdKind.RUN.of(db.insert("runs", **{'"trigger"': trigger}, actor=actor, started=db.now, dry=dry))
    audit.append(db, db.now, f"run.{trigger}", actor, id, {"dry": True} if dry else None)
    return RunEntry(id, trigger, actor, db.now, dry)


def end(db: Db, run: RunEntry, outcome: str) -> None:
    db.update("runs", IdKind.RUN.number(run.id), outcome=outcome)
    if outcome != "done":
        audit.append(db, db.now, f"run.{outcome}", run.actor, run.id)


def since(db: Db, time: datetime) -> list[RunEntry]:
    rows = db.stream('SELECT id, "trigger", actor, started, dry, outcome FROM runs WHERE started >= ?', time)
    return [RunEntry(IdKind.RUN.of(r[0]), r[1], r[2], db.time(r[3]), bool(r[4]), r[5]) for r in rows]
