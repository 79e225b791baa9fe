"""The user's history with the people who write to them."""

from collections.abc import Iterable

from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.domain.text import folded, holds_words
from loomtui.store.db import EACH, Db, to_json

_BY_SENDER = "records INDEXED BY records_mail_sender"
_SENDER = "kind = 'mail' AND details ->> '$.mail.sender'"


def written_to(db: Db, own_addresses: Iterable[str]) -> set[str]:
    """Every address that mail in the user's sent folder went to."""
    return set(
        db.column(
            f"""WITH sent AS (SELECT details FROM {_BY_SENDER} WHERE {_SENDER} IN {EACH} AND voice = 'user')
                SELECT value FROM sent, json_each(details, '$.mail.to')
                UNION SELECT value FROM sent, json_each(details, '$.mail.cc')""",
            to_json([address.lower() for address in own_addresses]),
        )
    )


def name_of(db: Db, address: str, *, remote: bool = False) -> str | None:
    """As their latest mail gives it. For a `remote` reader, no local-only mail counts."""
    name: str | None = db.value(
        f"""SELECT author FROM {_BY_SENDER} WHERE {_SENDER} = ?1 AND author != ?1
            AND source NOT IN (SELECT id FROM sources WHERE local_only AND ?2) ORDER BY time DESC LIMIT 1""",
        *(address, remote),
    )
    return name


def writes_again(db: Db, record: Record) -> bool:
    """Whether the mail before this one in its thread is from the same sender, on an earlier day."""
    before = db.row(
        """SELECT details ->> '$.mail.sender', time FROM records
           WHERE thread = ? AND time < ? AND +kind = 'mail' ORDER BY time DESC LIMIT 1""",
        *(record.thread, record.when),
    )
    if before is None or record.mail is None:
        return False
    return bool(before[0] == record.mail.sender and db.time(before[1]).date() < record.when.date())


def answered_by(db: Db, record: Record) -> str | None:
    """The id of the mail that this one replies to."""
    number = db.value(
        """SELECT id FROM records WHERE thread = ? AND +kind = 'mail' AND details ->> '$.mail.message_id' = ?""",
        *(record.thread, record.mail.in_reply_to if record.mail else None),
    )
    return IdKind.RECORD.of(number) if number else None


def origins(db: Db, record: Record) -> set[str]:
    """What the readers took the sender to be, in their latest other mail."""
    others = f"SELECT id FROM {_BY_SENDER} WHERE {_SENDER} = ? AND id != ? ORDER BY time DESC LIMIT 5"
    sender = record.mail.sender if record.mail else ""
    return set(
        db.column(f"SELECT origin FROM readings WHERE record IN ({others})", sender, IdKind.RECORD.number(record.id))
    )


def called(db: Db, name: str) -> dict[str, str]:
    """The senders who have these words in their name: each address, with that name."""
    senders = db.stream(
        "SELECT DISTINCT details ->> '$.mail.sender', author FROM records WHERE kind = 'mail' AND voice != 'user'"
    )
    return {
        address: author for address, author in senders if address and holds_words(folded(author or ""), folded(name))
    }


def mail_from(db: Db, addresses: Iterable[str]) -> dict[int, str]:
    """The number of each mail from these addresses, with the name that it was sent under."""
    query = f"SELECT id, coalesce(author, '') FROM {_BY_SENDER} WHERE {_SENDER} IN {EACH}"
    return {row[0]: row[1] for row in db.stream(query, to_json(list(addresses)))}
