"""The hash-chained audit log."""

from collections.abc import Mapping
from datetime import datetime

from loomtui.domain.audit import AuditEntry, ChainCheck
from loomtui.store import meta
from loomtui.store.db import Db, from_json, to_json


def append(
    db: Db, at: datetime, event: str, actor: str, subject: str | None = None, detail: Mapping[str, object] | None = None
) -> None:
    """`detail` takes ids, counts and `db.keyed_hash(text).hex()`, never remembered text."""
    previous = db.value("SELECT hash FROM audit ORDER BY id DESC LIMIT 1") or ""
    fields = (at.timestamp(), event, actor, subject, to_json(detail or {}))
    link = db.keyed_hash(previous, *fields).hex()
    db.run("INSERT INTO audit (time, event, actor, subject, detail, hash) VALUES (?, ?, ?, ?, ?, ?)", *fields, link)
    # Without this, entries cut from the end would leave a chain that looks whole.
    meta.put(db, "audit_entries", meta.get(db, "audit_entries", 0) + 1)


def recent(
    db: Db, limit: int = 100, *, before: int | None = None, event: str | None = None, subject: str | None = None
) -> list[AuditEntry]:
    """Newest first. `event` matches by prefix."""
    rows = db.rows(
        """SELECT id, time, event, actor, subject, detail, hash FROM audit
           WHERE (?1 IS NULL OR id < ?1) AND (?2 IS NULL OR instr(event, ?2) = 1) AND (?3 IS NULL OR subject = ?3)
           ORDER BY id DESC LIMIT ?4""",
        before,
        event,
        subject,
        limit,
    )
    return [AuditEntry(r[0], db.time(r[1]), r[2], r[3], r[4], from_json(r[5], dict), r[6]) for r in rows]


def verify(db: Db) -> ChainCheck:
    head, entries, last = "", 0, 0
    for last, *fields, link in db.stream("SELECT id, time, event, actor, subject, detail, hash FROM audit ORDER BY id"):
        if db.keyed_hash(head, *fields).hex() != link:
            return ChainCheck(False, entries, head, broken_at=last)
        head, entries = link, entries + 1
    whole = entries == meta.get(db, "audit_entries", 0)
    return ChainCheck(whole, entries, head, broken_at=None if whole else last + 1)
