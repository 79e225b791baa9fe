"""What the loop looks for among claims and records. Each query has an index, since cards are checked often."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from loomtui.domain.claims import Claim, Relation
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import claims, meta, records
from loomtui.store.db import EACH, Db, to_json

_CURRENT = "status IN ('active', 'disputed')"
_SYNC_WANTED = "loop.sync_wanted"


class Marks(NamedTuple):
    """Counters that only rise. While all stand still, nothing has happened."""

    records: int
    events: int
    cards: int
    versions: int
    intents: int


def marks(db: Db) -> Marks:
    found: dict[str, int] = dict(db.rows("SELECT name, seq FROM sqlite_sequence"))
    tables = ("records", "claim_events", "cards", "versions", "intents")
    return Marks(*(found.get(table, 0) for table in tables))


def want_sync(db: Db, wanted: bool) -> None:
    meta.put(db, _SYNC_WANTED, wanted)


def sync_wanted(db: Db) -> bool:
    """Whether the next tick should not wait for its time."""
    return bool(meta.get(db, _SYNC_WANTED, False))


def last_upset(db: Db) -> int:
    """The last audit entry that may have changed a cause. Skipping, snoozing or approving by itself changes none."""
    quiet = "('ruling.skip', 'ruling.later', 'ruling.approve')"
    return db.value(f"SELECT id FROM audit WHERE event NOT IN {quiet} ORDER BY id DESC LIMIT 1") or 0


def to_review(db: Db) -> list[Claim]:
    return claims.select(db, "review_reason IS NOT NULL ORDER BY id")


def due_before(db: Db, time: datetime) -> list[Claim]:
    return claims.select(db, f"due <= ? AND +{_CURRENT} ORDER BY due", time)


def hypotheses(db: Db) -> list[Claim]:
    return claims.select(db, f"basis = 'hypothesis' AND {_CURRENT} ORDER BY id")


def latest(db: Db, kinds: Iterable[str], limit: int, *, done: bool = False) -> list[Claim]:
    """The current claims of these kinds, or the finished ones, newest first."""
    status = "status = 'done'" if done else _CURRENT
    order = "done_at" if done else "valid_from"
    where = f"{status} AND kind IN {EACH} ORDER BY {order} DESC, id DESC LIMIT ?"
    return claims.select(db, where, to_json(list(kinds)), limit)


def current_ids(db: Db, kinds: Iterable[str]) -> list[str]:
    numbers = db.column(f"SELECT id FROM claims WHERE {_CURRENT} AND kind IN {EACH}", to_json(list(kinds)))
    return list(map(IdKind.CLAIM.of, numbers))


def evidence_on(db: Db, id: str) -> list[tuple[Relation, Claim]]:
    """The standing claims that support, weaken or revise this one."""
    links = [link for link in claims.links(db, id) if link.target == id and link.relation is not Relation.DEPENDS_ON]
    found = claims.many(db, [link.claim for link in links])
    return [(link.relation, found[link.claim]) for link in links if found[link.claim].status not in _GONE]


_GONE = ("revoked", "superseded")


def goal_served(db: Db, ids: Iterable[str]) -> str | None:
    """The current goal that one of these claims, or a claim quoting one of these records, leads to."""
    ids = list(ids)
    number = db.value(
        f"""WITH RECURSIVE above(id) AS (
                SELECT value FROM json_each(?) UNION SELECT claim FROM quotes WHERE record IN {EACH}
                UNION SELECT target FROM links JOIN above ON claim = above.id)
            SELECT min(c.id) FROM above CROSS JOIN claims c ON c.id = above.id WHERE kind = 'goal' AND {_CURRENT}""",
        claims.numbers(filter(IdKind.CLAIM.owns, ids)),
        records.numbers(filter(IdKind.RECORD.owns, ids)),
    )
    return IdKind.CLAIM.of(number) if number else None


def standings(db: Db, ids: Iterable[str]) -> list[tuple[object, ...]]:
    """All about these claims and records that a card could have relied on."""
    ids = list(ids)
    return db.rows(
        f"""SELECT -id, status, review_reason IS NOT NULL FROM claims WHERE id IN {EACH}
            UNION ALL SELECT id, retired, 0 FROM records WHERE id IN {EACH} ORDER BY 1""",
        claims.numbers(filter(IdKind.CLAIM.owns, ids)),
        records.numbers(filter(IdKind.RECORD.owns, ids)),
    )


def mail_from(db: Db, addresses: Iterable[str], since: datetime) -> list[Record]:
    return records.select(
        db,
        f"""r.id IN (SELECT id FROM records INDEXED BY records_mail_sender
                     WHERE kind = 'mail' AND details ->> '$.mail.sender' IN {EACH} AND time >= ?) ORDER BY r.time""",
        to_json([address.lower() for address in addresses]),
        since,
    )


def sender_name(db: Db, address: str) -> str:
    """As their latest mail gives it."""
    author = db.value(
        """SELECT author FROM records INDEXED BY records_mail_sender
           WHERE kind = 'mail' AND details ->> '$.mail.sender' = ? ORDER BY time DESC LIMIT 1""",
        address,
    )
    return str(author or "").partition("<")[0].strip('" ')


def written_to(db: Db, address: str) -> bool:
    """By a mail in the user's sent folder, or by one that they approved here. A From line alone proves nothing."""
    return bool(
        db.value(
            """SELECT EXISTS (
                   SELECT 1 FROM intents i, json_each(i.action, '$.payload.to') named
                   WHERE i.state = 'finished' AND i.action ->> '$.kind' = 'mail.send' AND lower(named.value) = ?1
                     AND i.receipt ->> '$.outcome' != 'failed')
               OR EXISTS (
                   SELECT 1 FROM records r WHERE r.kind = 'mail' AND r.details ->> '$.mail.sent'
                     AND ?1 IN (SELECT value FROM json_each(r.details, '$.mail.to')
                                UNION ALL SELECT value FROM json_each(r.details, '$.mail.cc')))""",
            address,
        )
    )


def personal_mail(db: Db, since: datetime) -> list[Record]:
    where = (
        "r.kind = 'mail' AND r.time >= ? AND NOT r.retired AND NOT r.details ->> '$.mail.bulk' ORDER BY r.time, r.id"
    )
    return records.select(db, where, since)


def open_requests(db: Db) -> list[Record]:
    marked = "SELECT id FROM records INDEXED BY records_requests WHERE details ->> '$.request.open'"
    return records.select(db, f"r.id IN ({marked}) AND NOT r.retired")


def events_between(db: Db, start: datetime, end: datetime) -> list[Record]:
    where = "r.kind = 'event' AND r.time BETWEEN ? AND ? AND NOT r.retired ORDER BY r.time, r.id"
    return records.select(db, where, start, end)


def versions_of_event(db: Db, uid: str) -> list[Record]:
    return records.select(db, "r.details ->> '$.event.uid' = ? AND NOT r.retired", uid)


def corrected_since(db: Db, time: datetime) -> list[Claim]:
    """The claims that the user corrected or revoked, each once."""
    return claims.select(
        db,
        """id IN (SELECT substr(subject, 2) + 0 FROM audit WHERE subject GLOB 'c[0-9]*' AND time >= ?
                  AND event IN ('claim.corrected', 'claim.restate', 'claim.revoked', 'claim.revoke'))
           AND status IN ('revoked', 'superseded') ORDER BY id""",
        time,
    )


def reply_from(db: Db, address: str, since: datetime) -> Record | None:
    """An automatic reply is none."""
    return next((record for record in mail_from(db, [address], since) if record.mail and not record.mail.bulk), None)


def user_last_acted(db: Db, before: datetime) -> datetime | None:
    """By a ruling or a chat turn. A turn that follows straight on a job's entry is the job's."""
    found = db.value(
        """SELECT time FROM audit a WHERE actor = 'user' AND time <= ? AND (event GLOB 'ruling.*' OR event = 'run.chat')
           AND NOT EXISTS (SELECT 1 FROM audit WHERE id = a.id - 1 AND event = 'run.job') ORDER BY id DESC LIMIT 1""",
        before,
    )
    return None if found is None else db.time(float(found))


def activity_since(db: Db, time: datetime) -> list[tuple[datetime, str]]:
    return [
        (db.time(float(at)), event) for at, event in db.stream("SELECT time, event FROM audit WHERE time >= ?", time)
    ]


def chat_spending_since(db: Db, time: datetime) -> list[tuple[datetime, int, float]]:
    """The tokens and dollars of each reply."""
    rows = db.stream("SELECT time, tokens, cost FROM messages WHERE time >= ? AND model IS NOT NULL", time)
    return [(db.time(float(at)), tokens, cost) for at, tokens, cost in rows]
