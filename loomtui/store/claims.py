"""Claims with their quotes, links and history. The rules that change them are in `memory/`."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from loomtui.domain.claims import Basis, Claim, ClaimEvent, Doubt, Link, Owed, Quote, Relation, Status
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Voice
from loomtui.domain.text import folded
from loomtui.domain.topics import Standing
from loomtui.store import index, records
from loomtui.store.db import EACH, Db, Row, from_json, to_json

_id, _number, _record_id = IdKind.CLAIM.of, IdKind.CLAIM.number, IdKind.RECORD.of
# Calling an enum takes ten times as long.
_BASES = {basis.value: basis for basis in Basis}
_STATUSES = {status.value: status for status in Status}
_VOICES = {voice.value: voice for voice in Voice}
_COLUMNS = """id, text, kind, basis, status, about, valid_from, valid_until, superseded_by, review_reason, voice,
              author, learned, confidence, due, rivals, changed, topic, accepted, contests, restated, revoked_at,
              done_at, overruled_at, overruled_by, owed, project"""


def numbers(ids: Iterable[str]) -> str:
    return to_json([_number(id) for id in ids])


def select(db: Db, where: str, *values: object) -> list[Claim]:
    """For other modules of `store/`. A few queries, however many claims match."""
    rows = db.rows(f"SELECT {_COLUMNS} FROM claims WHERE {where}", *values)
    if not rows:
        return []
    wanted = to_json([row[0] for row in rows])
    quotes: dict[int, list[Quote]] = {}
    for claim, record, quote in db.stream(f"SELECT claim, record, quote FROM quotes WHERE claim IN {EACH}", wanted):
        quotes.setdefault(claim, []).append(Quote(_record_id(record), quote))
    local = _quoting_local(db, wanted)
    links: dict[int, dict[str, list[int]]] = {}
    for claim, relation, other in db.stream(
        f"""SELECT claim, relation, target FROM links WHERE relation = 'depends_on' AND claim IN {EACH}
            UNION ALL SELECT target, iif(relation = 'supports', relation, 'weakens'), claim
            FROM links JOIN claims c ON c.id = claim
            WHERE relation != 'depends_on' AND c.status NOT IN ('revoked', 'superseded') AND target IN {EACH}""",
        wanted,
        wanted,
    ):
        links.setdefault(claim, {}).setdefault(relation, []).append(other)
    doubts = _doubts(db, [row[0] for row in rows if row[9]])
    return [
        _claim(db, row, quotes.get(row[0], ()), links.get(row[0]), doubts.get(row[0]), row[0] in local) for row in rows
    ]


def _doubts(db: Db, under_review: list[int]) -> dict[int, Doubt]:
    """A doubt is open while its claim's reason for review is the one that it gave."""
    if not under_review:
        return {}
    rows = db.stream(
        f"""SELECT d.claim, d.record, d.quote, r.author, coalesce(r.time, r.learned), d.settles
            FROM doubts d JOIN claims c ON c.id = d.claim JOIN records r ON r.id = d.record
            WHERE d.claim IN {EACH} AND d.reason = c.review_reason""",
        to_json(under_review),
    )
    return {row[0]: Doubt(_record_id(row[1]), row[2], row[3], db.time(row[4]), bool(row[5])) for row in rows}


def doubt_reason(db: Db, id: str, record: str) -> str | None:
    """The reason for review that this record gave the claim, if it cast doubt on it."""
    values = _number(id), IdKind.RECORD.number(record)
    reason: str | None = db.value("SELECT reason FROM doubts WHERE claim = ? AND record = ?", *values)
    return reason


def _quoting_local(db: Db, wanted: str) -> set[int]:
    if not db.value("SELECT max(local_only) FROM sources"):
        return set()
    return set(
        db.column(
            f"""SELECT claim FROM (
                    SELECT claim, record FROM quotes WHERE claim IN {EACH}
                    UNION ALL SELECT claim, record FROM doubts JOIN claims c ON c.id = claim
                    WHERE claim IN {EACH} AND reason = c.review_reason
                ) CROSS JOIN records r ON r.id = record CROSS JOIN sources s ON s.id = r.source WHERE s.local_only""",
            wanted,
            wanted,
        )
    )


def _claim(
    db: Db, row: Row, quotes: Sequence[Quote], links: dict[str, list[int]] | None, doubt: Doubt | None, local_only: bool
) -> Claim:
    time = db.time
    return Claim(
        id=_id(row[0]),
        text=row[1],
        kind=row[2],
        basis=_BASES[row[3]],
        status=_STATUSES[row[4]],
        about=row[5],
        project=row[26],
        valid_from=time(row[6]),
        valid_until=time(row[7]),
        superseded_by=row[8] and _id(row[8]),
        needs_review=row[9] is not None,
        review_reason=row[9],
        voice=_VOICES[row[10]],
        author=row[11],
        learned=time(row[12]),
        confidence=row[13],
        due=time(row[14]),
        rivals=tuple(row[15].split()),
        changed=time(row[16]),
        topic=row[17],
        accepted=bool(row[18]),
        contests=bool(row[19]),
        restated=time(row[20]),
        revoked_at=time(row[21]),
        done_at=time(row[22]),
        overruled_at=time(row[23]),
        overruled_by=row[24] and _id(row[24]),
        owed=from_json(row[25], Owed) if row[25] else None,
        doubt=doubt,
        sources=tuple(quotes),
        local_only=local_only,
        depends_on=tuple(map(_id, links.get("depends_on", ()))) if links else (),
        supports=len(links.get("supports", ())) if links else 0,
        weakens=len(links.get("weakens", ())) if links else 0,
    )


def get(db: Db, id: str) -> Claim:
    if found := select(db, "id = ?", _number(id)):
        return found[0]
    raise IdKind.CLAIM.missing(id)


def many(db: Db, ids: Iterable[str]) -> dict[str, Claim]:
    return {claim.id: claim for claim in select(db, f"id IN {EACH}", numbers(ids))}


def having(db: Db, statuses: Iterable[Status] = Status, kinds: Iterable[str] = ()) -> list[Claim]:
    """Oldest first."""
    if wanted := list(kinds):
        return select(db, f"status IN {EACH} AND kind IN {EACH} ORDER BY id", to_json(list(statuses)), to_json(wanted))
    return select(db, f"+status IN {EACH} ORDER BY id", to_json(list(statuses)))


def any_of_kind(db: Db, kind: str) -> bool:
    return bool(db.value("SELECT 1 FROM claims WHERE kind = ? LIMIT 1", kind))


def on_topic(db: Db, topic: str) -> list[Claim]:
    return select(db, "topic = ? ORDER BY id", topic)


def fingerprint(db: Db, text: str) -> bytes:
    return db.keyed_hash("claim", folded(text))


def saying(db: Db, text: str) -> list[Claim]:
    return select(db, "fingerprint = ? ORDER BY id DESC", fingerprint(db, text))


def quoting(db: Db, record_ids: Iterable[str]) -> list[Claim]:
    return select(db, f"id IN (SELECT claim FROM quotes WHERE record IN {EACH})", records.numbers(record_ids))


def insert(db: Db, text: str, topic: str | None, **columns: object) -> str:
    """A claim without a topic gets one of its own, which a correction or a dispute can later join."""
    columns = _stored(columns)
    number = db.insert("claims", text=text, fingerprint=fingerprint(db, text), topic=topic or "", **columns)
    if topic is None:
        db.update("claims", number, topic=f"\t{number}")  # No typed topic can start with a tab.
    index.put(db, [_id(number)])
    return _id(number)


def _stored(columns: dict[str, object]) -> dict[str, object]:
    return columns | {"owed": to_json(columns["owed"])} if columns.get("owed") else columns


def update(db: Db, id: str, **columns: object) -> None:
    if isinstance(winner := columns.get("overruled_by"), str):
        columns["overruled_by"] = db.value("SELECT id FROM claims WHERE id = ?", _number(winner))
    db.update("claims", _number(id), **_stored(columns))
    if "valid_from" in columns:
        db.run("UPDATE items SET time = ? WHERE id = ?", columns["valid_from"], index.item_of(id))


def set_standing(db: Db, id: str, standing: Standing) -> None:
    successor = standing.superseded_by and _number(standing.superseded_by)
    update(db, id, status=standing.status, superseded_by=successor, rivals=" ".join(standing.rivals), changed=db.now)


def set_steady(db: Db, ids: Iterable[str]) -> None:
    """Note for each claim the span around now in which it neither begins nor ends."""
    db.run(
        """UPDATE claims SET
               steady_from = CASE WHEN valid_until <= ?1 THEN valid_until WHEN valid_from <= ?1 THEN valid_from END,
               steady_until = CASE WHEN valid_from > ?1 THEN valid_from WHEN valid_until > ?1 THEN valid_until END
           WHERE id IN (SELECT value FROM json_each(?2))""",
        *(db.now, numbers(ids)),
    )


def unsettled_topics(db: Db) -> list[str]:
    """Topics on which a claim has begun or ended since they were last settled."""
    # With a plain UNION, SQLite reads every claim in order of topic.
    due = "SELECT topic FROM claims WHERE steady_until <= ?1 UNION ALL SELECT topic FROM claims WHERE steady_from > ?1"
    return sorted(set(db.column(due, db.now)))


def delete(db: Db, ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM claims WHERE id IN {EACH}", numbers(ids))


def add_quotes(db: Db, id: str, quotes: Iterable[Quote]) -> None:
    rows = ((_number(id), IdKind.RECORD.number(quote.record), quote.quote) for quote in quotes)
    db.run_many("INSERT OR IGNORE INTO quotes VALUES (?, ?, ?)", rows)


def drop_quote(db: Db, id: str, record: str) -> None:
    db.run("DELETE FROM quotes WHERE claim = ? AND record = ?", _number(id), IdKind.RECORD.number(record))


def add_link(db: Db, link: Link) -> bool:
    values = (_number(link.claim), link.relation, _number(link.target))
    return bool(db.run("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", *values))


def drop_link(db: Db, link: Link) -> None:
    values = (_number(link.claim), link.relation, _number(link.target))
    db.run("DELETE FROM links WHERE claim = ? AND relation = ? AND target = ?", *values)


def links(db: Db, id: str) -> list[Link]:
    """The links that start or end at this claim."""
    rows = db.stream("SELECT claim, relation, target FROM links WHERE claim = ?1 OR target = ?1", _number(id))
    return [Link(_id(row[0]), Relation(row[1]), _id(row[2])) for row in rows]


def dependants(db: Db, id: str) -> list[Claim]:
    """All that rests on this claim, however indirectly."""
    return select(
        db,
        """id != ?1 AND id IN (
               WITH RECURSIVE resting(id) AS (
                   SELECT ?1 UNION
                   SELECT claim FROM links JOIN resting ON target = resting.id WHERE relation = 'depends_on')
               SELECT id FROM resting)""",
        _number(id),
    )


def log(db: Db, id: str, what: str, other: str | None = None) -> None:
    db.insert("claim_events", claim=_number(id), time=db.now, what=what, other=other)


def _events(db: Db, where: str, *values: object) -> list[ClaimEvent]:
    rows = db.stream(f"SELECT id, claim, time, what, other FROM claim_events WHERE {where} ORDER BY id", *values)
    return [ClaimEvent(row[0], _id(row[1]), db.time(row[2]), row[3], row[4]) for row in rows]


def events_of(db: Db, ids: Iterable[str]) -> list[ClaimEvent]:
    return _events(db, f"claim IN {EACH}", numbers(ids))


def events_after(db: Db, number: int) -> list[ClaimEvent]:
    """For whoever keeps a cursor on `ClaimEvent.number`."""
    return _events(db, "id > ?", number)


def events_since(db: Db, time: datetime) -> list[ClaimEvent]:
    return _events(db, "time >= ?", time)
