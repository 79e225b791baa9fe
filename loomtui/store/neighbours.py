"""The few claims that one claim bears on, found by index however many its topic has.

A topic's claims stand in order of `valid_from`, and then of arrival. `domain/topics.py` has the rule that these queries
narrow the field for, and `_DISPLACES` says in SQL what its `displaces` says.
"""

from bisect import bisect
from collections.abc import Iterable
from datetime import datetime

from loomtui.domain.claims import Claim
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Voice
from loomtui.store import claims, records
from loomtui.store.db import EACH, Db

_Place = tuple[float, int]  # a claim's start and number

_DISPLACES = "accepted AND NOT contests AND (revoked_at IS NULL OR revoked_at >= valid_from)"
_LIVE = "status IN ('active', 'disputed', 'proposed')"
_BEFORE_ALL: _Place = (float("-inf"), 0)


def any_beside(db: Db, claim: Claim) -> bool:
    """Most claims have a topic to themselves."""
    return bool(db.value("SELECT 1 FROM claims WHERE topic = ? AND id != ? LIMIT 1", claim.topic, _place(claim)[1]))


def successors(db: Db, claim: Claim) -> list[Claim]:
    """For each voice, the first claim after this one that displaces those before it."""
    found = [_nearest_displacing(db, claim, voice, after=True) for voice in Voice]
    return list(claims.many(db, [IdKind.CLAIM.of(number) for _, number in filter(None, found)]).values())


def displaced_by(db: Db, claim: Claim) -> list[Claim]:
    """The earlier claims whose nearest successor is this one, given that it displaces."""
    start, number = _place(claim)
    numbers, since = [], _BEFORE_ALL
    for voice in sorted(Voice, key=lambda voice: -voice.rank):
        # Whatever lies before a displacing claim of at least its own strength has a nearer successor.
        since = max(since, _nearest_displacing(db, claim, voice, after=False) or _BEFORE_ALL)
        if voice.rank <= claim.voice.rank:
            numbers += _between(db, claim.topic, voice, since, (start, number))
    return list(claims.many(db, map(IdKind.CLAIM.of, numbers)).values())


def live(db: Db, topic: str, *, accepted_only: bool = False) -> list[Claim]:
    """Those that have begun and, going by their stored status, have not ended."""
    accepted = "accepted = 1" if accepted_only else "accepted IN (0, 1)"
    found = (
        f"SELECT id FROM claims INDEXED BY claims_live WHERE topic = ? AND {accepted} AND valid_from <= ? AND {_LIVE}"
    )
    return claims.select(db, f"id IN ({found})", topic, db.now)


def with_rival(db: Db, rivals: tuple[str, ...], claim: Claim) -> tuple[str, ...]:
    """`rivals`, which are in the topic's order, with `claim` in its place."""

    def place(id: str) -> _Place:
        number = IdKind.CLAIM.number(id)
        return db.value("SELECT valid_from FROM claims WHERE id = ?", number), number

    if claim.id in rivals:
        return rivals
    at = bisect(rivals, _place(claim), key=place)
    return (*rivals[:at], claim.id, *rivals[at:])


def any_begins(db: Db, beside: Claim, first: datetime, last: datetime, voices: Iterable[Voice]) -> bool:
    """Whether another claim on the topic, in one of these voices, begins from `first` to `last`."""
    sql = "SELECT 1 FROM claims WHERE topic = ? AND voice = ? AND valid_from BETWEEN ? AND ? AND id != ? LIMIT 1"
    return any(db.value(sql, beside.topic, voice, first, last, _place(beside)[1]) for voice in voices)


def repeated_across(db: Db, topic: str, time: datetime) -> list[Claim]:
    """Those that had begun by `time` and were said again after it."""
    found = "SELECT id FROM claims INDEXED BY claims_restated WHERE topic = ?1 AND restated > ?2 AND valid_from <= ?2"
    return claims.select(db, f"id IN ({found})", topic, time)


def alike(db: Db, text: str, topic: str | None, quoted: Iterable[str]) -> list[Claim]:
    """Claims in these words that have not ended, or that quote one of these records. Newest first."""
    same = "fingerprint = ?2" + (" AND topic = ?3" if topic else "")
    return claims.select(
        db,
        f"""id IN (SELECT id FROM claims INDEXED BY claims_fingerprint WHERE {same} AND {_LIVE}
                   UNION ALL SELECT id FROM quotes CROSS JOIN claims ON id = claim
                   WHERE record IN {EACH.replace("?", "?1")} AND {same})
            ORDER BY id DESC""",
        *(records.numbers(quoted), claims.fingerprint(db, text), *([topic] if topic else [])),
    )


def _place(claim: Claim) -> _Place:
    return claim.valid_from.timestamp(), IdKind.CLAIM.number(claim.id)


def _nearest_displacing(db: Db, claim: Claim, voice: Voice, *, after: bool) -> _Place | None:
    """Ties are asked for apart, because SQLite would walk through all of them to compare a pair of columns."""
    start, number = _place(claim)
    beyond, order = (">", "ASC") if after else ("<", "DESC")
    among = (
        f"SELECT valid_from, id FROM claims INDEXED BY claims_displacing WHERE topic = ? AND voice = ? AND {_DISPLACES}"
    )
    found = db.row(
        f"{among} AND valid_from = ? AND id {beyond} ? ORDER BY id {order} LIMIT 1", claim.topic, voice, start, number
    ) or db.row(
        f"{among} AND valid_from {beyond} ? ORDER BY valid_from {order}, id {order} LIMIT 1", claim.topic, voice, start
    )
    return (found[0], found[1]) if found and found[0] <= db.now.timestamp() else None


def _between(db: Db, topic: str, voice: Voice, first: _Place, end: _Place) -> list[int]:
    """The claims in one voice from `first` up to, and without, `end`."""
    among = "SELECT id FROM claims INDEXED BY claims_topic WHERE topic = ?1 AND voice = ?2"
    if first[0] == end[0]:
        return db.column(f"{among} AND valid_from = ?3 AND id >= ?4 AND id < ?5", topic, voice, *first, end[1])
    return db.column(
        f"""{among} AND valid_from = ?3 AND id >= ?4
            UNION ALL {among} AND valid_from > ?3 AND valid_from < ?5
            UNION ALL {among} AND valid_from = ?5 AND id < ?6""",
        *(topic, voice, *first, *end),
    )
