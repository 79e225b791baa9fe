"""The queries behind a mail's verdict: which mail may need the user, what they have put away, and who is important."""

from collections.abc import Iterable
from datetime import datetime

from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import records, rules
from loomtui.store.db import EACH, Db

_IMPORTANT = "important"
_INBOUND = "r.kind = 'mail' AND r.time BETWEEN ?1 AND ?2 AND NOT r.retired AND r.voice != 'user'"
_NEEDING = """(EXISTS (SELECT 1 FROM readings WHERE record = r.id AND needs != 'nothing')
               OR r.id IN (SELECT record FROM lessons WHERE needs != 'nothing')
               OR r.id IN (SELECT record FROM strategy_verdicts WHERE needs != 'nothing'))"""


def inbound(db: Db, start: datetime, end: datetime, *, bulk: bool) -> list[Record]:
    """Oldest first. Without `bulk`, mail from lists and machines comes only if it needs the user."""
    wanted = f"(?3 OR NOT r.details ->> '$.mail.bulk' OR {_NEEDING})"
    return records.select(db, f"{_INBOUND} AND {wanted} ORDER BY r.time, r.id", start, end, bulk)


def needing(db: Db, start: datetime, end: datetime) -> list[Record]:
    """The mail of which anyone has said that it needs the user. Only this is considered for a card."""
    return records.select(db, f"{_INBOUND} AND {_NEEDING}", start, end)


def perhaps_waiting(db: Db, source: str, start: datetime, end: datetime) -> list[Record]:
    """A mailbox's mail that needs the user or is still unread, and was in the inbox when last looked for."""
    wanted = f"s.name = ?3 AND ({_NEEDING} OR r.id IN (SELECT record FROM unread))"
    return records.select(
        db, f"{_INBOUND} AND {wanted} AND r.id NOT IN (SELECT record FROM put_away)", start, end, source
    )


def unread_in(db: Db, thread: str) -> list[str]:
    """The mail from others in a thread that has not been read yet."""
    found = db.column(
        """SELECT id FROM records WHERE thread = ? AND +kind = 'mail' AND voice != 'user'
           AND NOT details ->> '$.mail.bulk' AND EXISTS (SELECT 1 FROM unread WHERE record = id)""",
        thread,
    )
    return list(map(IdKind.RECORD.of, found))


def put_away(db: Db, ids: Iterable[str]) -> None:
    db.run(f"INSERT OR IGNORE INTO put_away SELECT id FROM records WHERE id IN {EACH}", records.numbers(ids))


def bring_back(db: Db, ids: Iterable[str]) -> None:
    db.run(f"DELETE FROM put_away WHERE record IN {EACH}", records.numbers(ids))


def which_put_away(db: Db, ids: Iterable[str]) -> set[str]:
    return set(
        map(IdKind.RECORD.of, db.column(f"SELECT record FROM put_away WHERE record IN {EACH}", records.numbers(ids)))
    )


def cards_of(db: Db, proposer: str, since: datetime) -> dict[str, str]:
    """For each record that one of this proposer's cards cites, the latest such card."""
    rows = db.stream(
        """SELECT cited.value, c.id FROM cards c, json_each(c.proposal, '$.evidence') cited
           WHERE c.proposer = ? AND c.created >= ? ORDER BY c.status != 'closed', c.id""",
        proposer,
        since,
    )
    return {record: IdKind.CARD.of(card) for record, card in rows}


def important(db: Db) -> set[str]:
    """Addresses."""
    return set(db.column("SELECT target FROM rules WHERE class = ?", _IMPORTANT))


def set_important(db: Db, address: str, on: bool, channel: str) -> None:
    rules.put(db, (_IMPORTANT, "sender", address), "on" if on else None, channel)
